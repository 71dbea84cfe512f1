#pragma once

#include "samples/random.hpp"
#include "trainer/boosting/feature_screen.hpp"
#include "trainer/boosting/stage_booster.hpp"

namespace cascade {

struct StumpOptions {
  int featuresPerStump = 0;  ///< how many of the stage's features each search looks at
  int samplesPerStump = 0;   ///< and on how many draws of the samples, by weight
  double shrinkage = 1;
  double smoothing = 0;  ///< see `fitStump`
};

/// Boosts one stage of stumps under logistic loss, and sets its threshold on positives that it did not fit.
struct StumpBooster {
  const SampleTables& samples;  ///< with features chosen, in a random order
  size_t positiveCount;
  const SampleTables& unseenPositives;
  FeatureScreen& screen;  ///< loaded with `samples`
  StumpOptions options;
  Random random;
  std::stop_token stop = {};

  /// Adds `leastSize` stumps, and then more until the stage meets the rates of `params`.
  BoostedStage boost(const BoostParams& params, int leastSize) const;
};

}  // namespace cascade
