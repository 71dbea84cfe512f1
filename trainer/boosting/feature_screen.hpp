#pragma once

#include <cstdint>
#include <stop_token>
#include <vector>

#include "features/cascade/sample_tables.hpp"
#include "trainer/boosting/gain_bound.hpp"

namespace cascade {

struct alignas(8) WeightedSample {
  uint32_t sample = 0;
  int32_t weight = 0;
};

/// A node's samples as a screen sees them. One sample may pull both ways.
struct ScreenWeights {
  std::vector<WeightedSample> rows;  ///< those that pull up, then those that pull down
  size_t upCount = 0;
  GainRule rule;
};

/// Consecutive features of those that a screen has loaded.
struct FeatureRange {
  /// `first` must be a multiple of this, and `end` too unless it is past the last feature.
  static constexpr size_t granule = 256;

  size_t first = 0;
  size_t end = SIZE_MAX;
};

struct FeatureBound {
  int32_t feature = 0;
  float bound = 0;
};

/// Looks at every feature roughly, so that the host need look exactly at only a few. Screens may differ in
/// their bounds; the model does not depend on them as long as they are true bounds.
class FeatureScreen {
 public:
  virtual ~FeatureScreen() = default;

  /// For what it keeps of the features on the host, from the next load on.
  virtual void limitHostMemory(size_t /*bytes*/) {}

  /// Evaluates the features on a stage's samples. `tables` must stay as it is until the next load.
  virtual void load(const SampleTables& tables, const std::stop_token& stop) = 0;

  /// Bounds each feature's gain, and returns the one that is likely to be best. All screens return the same.
  virtual int32_t survey(const ScreenWeights& weights, FeatureRange range, const std::stop_token& stop) = 0;

  /// The features whose bound in the last survey, which must have been of all, is at least `floor`, in any
  /// order. How loose a bound is may depend on timing, so it can only rule features out.
  virtual std::vector<FeatureBound> shortlist(float floor) = 0;
};

}  // namespace cascade
