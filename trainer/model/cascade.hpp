#pragma once

#include <memory>
#include <optional>

#include "features/cascade/feature_pool.hpp"
#include "trainer/interface/options.hpp"

namespace cascade {

struct BoostParams {
  BoostType type = BoostType::gentle;
  float minHitRate = 0.995F;
  float maxFalseAlarmRate = 0.5F;
  double weightTrimRate = 0.95;  ///< outside (0, 1), nothing is trimmed
  int maxDepth = 1;
  int maxWeakCount = 100;
};

/// What params.xml holds: the settings that all stages of a model share.
struct ModelParams {
  FeatureParams features;
  BoostParams boosting;
};

struct Split {
  int32_t feature = 0;  ///< its number in the pool
  float threshold = 0;  ///< Haar only
  CodeSet leftCodes;    ///< LBP only

  bool operator==(const Split&) const = default;
};

struct TreeNode {
  Split split;
  /// Left, then right. Above 0 it is a later node's number; otherwise it is minus a leaf's number.
  int children[2] = {};

  bool operator==(const TreeNode&) const = default;
};

struct Tree {
  std::vector<TreeNode> nodes;  ///< breadth first
  std::vector<double> leaves;

  bool operator==(const Tree&) const = default;
};

struct Stage {
  std::vector<Tree> trees;
  float threshold = 0;

  bool operator==(const Stage&) const = default;
};

/// The least sum of leaves that passes a stage. The margin absorbs the rounding of stored leaves.
inline float passMark(float stageThreshold) { return stageThreshold - 1e-5F; }

struct FinishedModel;

struct Cascade {
  ModelParams params;
  std::vector<Stage> stages;
  /// A model whose stages come before these. Its features need not be of the pool.
  std::shared_ptr<const FinishedModel> base = {};
};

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
