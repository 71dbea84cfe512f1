#pragma once

#include "samples/augmentation/sheets.hpp"
#include "trainer/backend/cascade_engines.hpp"

namespace cascade {

/// Keeps a cascade within its budget of features per window. A stage costs its size times the share of
/// windows that reach it, as measured on a sample of typical pictures.
///
/// OpenCV skips some windows unseen. They are counted here, which leaves room for busier pictures.
class FeatureBudget {
 public:
  FeatureBudget(double featuresPerWindow, const Sheets& typical, bool showsObjects, uint64_t seed);

  /// The most stumps for the next stage. Each call's cascade must extend that of the call before. A model
  /// that it extends costs nothing of the budget.
  int nextStageSize(const Cascade& cascade);

 private:
  double budget_;
  /// Windows that are taken to reach every stage: those too rare for the sample, and those on objects if it
  /// has none.
  double unseenShare_;
  WindowSet survivors_;
  size_t stagesCounted_ = 0;
  double spent_ = 0;
};

/// What the detector really evaluates, as validate-cascade counts it, on some of these backgrounds.
double measureFeaturesPerWindow(const FlatCascade& cascade, const ImageStore& store,
                                const std::vector<size_t>& backgrounds, const CascadeEngines& engines);

}  // namespace cascade
