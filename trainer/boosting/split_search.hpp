#pragma once

#include "trainer/boosting/exact_split.hpp"
#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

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

/// The split that an exact look at every feature would choose: the highest quality in f32, and of those the
/// lowest feature number. `screen` must have loaded `tables`.
ExactSplit findBestSplit(const SampleTables& tables, FeatureScreen& screen, const NodeSamples& node,
                         const std::stop_token& stop = {});

}  // namespace cascade
