#pragma once

#include "trainer/boosting/boost_state.hpp"
#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

struct ExactSplit {
  Split split;
  float quality = 0;  ///< 0 when the feature cannot split the node
  /// Haar: the greatest value on the left. Between adjacent floats the threshold can round past it.
  float lastLeft = 0;
};

/// Finds one feature's best split exactly, with sums in f64 and in opencv_traincascade's order. Thread-safe.
ExactSplit exactSplit(const SampleTables& tables, const NodeSamples& node, int32_t feature);

/// Turns a node into a screen's integer weights, and that screen's gains back into split qualities.
class GainScale {
 public:
  explicit GainScale(const NodeSamples& node);

  const ScreenWeights& weights() const { return weights_; }

  /// No split of a feature with this bound has a higher quality.
  float qualityAtMost(float bound) const;
  /// A feature with a lower bound cannot reach this quality.
  float boundNeededFor(float quality) const;

 private:
  ScreenWeights weights_;
  double base_ = 0;  ///< quality = base + slope · gain
  double slope_ = 0;
  double margin_ = 0;
  double ceiling_ = 0;
};

/// Finds a node's best split, with the result of an exhaustive search: the highest quality in f32, and among
/// ties the lowest feature number. `screen`, which must have loaded `tables`, rules most features out.
ExactSplit findBestSplit(const SampleTables& tables, FeatureScreen& screen, const NodeSamples& node,
                         const std::stop_token& stop = {});

}  // namespace cascade
