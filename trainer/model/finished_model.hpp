#pragma once

#include <optional>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// One of the two is in use, by the model's feature type.
struct Feature {
  HaarFeature haar;
  LbpFeature lbp;
};

Feature featureOf(const FeaturePool& pool, int32_t number);

/// What a cascade.xml holds. Its splits count in its own list of features, which need not be of any pool.
struct FinishedModel {
  ModelParams params;
  bool knowsTraining = true;  ///< otherwise only the window and the feature type of `params` mean anything
  std::vector<Stage> stages;
  std::vector<Feature> features;
};

FinishedModel finishedModel(const Cascade& cascade);

/// The model of the first stages, with only the features that they use.
FinishedModel firstStages(FinishedModel model, size_t count);

/// Whether each Haar feature gives 0 on a flat window, as readers of the old format assume.
bool isZeroSum(const FinishedModel& model);

}  // namespace cascade
