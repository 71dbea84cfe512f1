#pragma once

#include "samples/windows/random.hpp"
#include "trainer/boosting/feature_screen.hpp"
#include "trainer/boosting/stage_booster.hpp"

namespace cascade {

struct StumpOptions {
  int featuresPerStump = 0;  ///< how many of the stage's features each search looks at
  int samplesPerStump = 0;   ///< and how many samples are drawn for it, by weight
  double shrinkage = 1;
  double smoothing = 0;  ///< see `fitStump`
};

/// What a stage is to achieve, and how large it may be.
struct StageGoal {
  int leastSize = 1;
  int mostSize = 1;
  /// Stumps are added until the stage reaches this hit rate with at most this false alarm rate.
  double hitRate = 1;
  double falseAlarmRate = 1;
  /// The stage never passes less than this share of the negatives. If it misses its goal, its threshold rises
  /// towards that share at the cost of positives, but the hit rate stays at least `leastHitRate`.
  double passRate = 0;
  double leastHitRate = hitRate;
};

/// Boosts a stage of decision stumps under logistic loss, and sets its threshold on positives it did not fit.
struct StumpBooster {
  const SampleTables& samples;  ///< with features chosen, in a random order
  size_t positiveCount;
  const SampleTables& unseenPositives;
  FeatureScreen& screen;  ///< loaded with `samples`
  StumpOptions options;
  Random random;
  std::stop_token stop = {};

  BoostedStage boost(const StageGoal& goal) const;
};

}  // namespace cascade
