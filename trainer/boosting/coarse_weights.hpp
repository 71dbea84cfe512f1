#pragma once

// Prepares a node's weights for `coarseBounds`, which keeps sums of them from one survey to the next. A stump
// scales all the weights on one of its sides alike, so the sums need only be scaled and corrected for the
// samples of the other side.

#include <span>

#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

/// Weights of few significant bits, so that samples of equal weight can be counted rather than added. Each is
/// an odd factor times a power of two.
struct BundledWeights {
  /// Eight samples of one weight.
  struct Bundle {
    std::array<uint32_t, 8> offsets;  ///< of their rows in a group of codes, in bytes
    int exponent = 0;
  };

  /// The bundles of one factor.
  struct Run {
    size_t end = 0;
    int countBits = 0;  ///< the bit width of the sum of 2^exponent over all real rows up to the end
  };

  BundledWeights() = default;
  /// Rounds the weights of `rows`, which then get their rounded values. `blankRow` pads the bundles.
  BundledWeights(std::span<WeightedSample> rows, int32_t unit, size_t blankRow);

  std::vector<Bundle> bundles;
  std::vector<Run> runs;  ///< from the largest factor down to 1
  uint32_t units = 0;     ///< the sum of all weights
};

/// The step from the last survey's sums of up weights, or of down weights, to this one's.
class CoarseWeights {
 public:
  void moveTo(std::span<const WeightedSample> rows, int32_t newUnit, size_t blankRow);

  /// New sum = `scale` · old sum + `unit` · (gained − lost).
  float scale = 0;
  int32_t unit = 1;
  BundledWeights gained;
  BundledWeights lost;
  int32_t excess = 0;     ///< by how much a new sum may be too high
  int32_t shortfall = 0;  ///< or too low

 private:
  void listChanges(std::span<const int32_t> weights, size_t blankRow);

  std::vector<int32_t> lastWeights_;  ///< by sample
  std::vector<double> summed_;        ///< by sample, the weight with which it stands in the sums
  double drift_ = 0;                  ///< the most that the sums' own rounding has added up to
};

/// For all the calls of `coarseBounds` in a survey. A new one needs nothing of earlier sums.
struct CoarseSurvey {
  void moveTo(const ScreenWeights& weights, size_t blankRow);

  GainRule rule;
  CoarseWeights up;
  CoarseWeights down;
};

}  // namespace cascade
