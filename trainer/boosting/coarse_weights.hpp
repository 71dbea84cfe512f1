#pragma once

#include <array>
#include <vector>

#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

/// Weights with five significant bits, so that rows of equal weight can be counted in place of added. Each is
/// an odd factor times a power of two, in units.
struct CoarseWeights {
  /// Rows of one weight.
  struct Bundle {
    std::array<uint32_t, 8> offsets;  ///< in a group of codes
    unsigned factor = 0;
    int exponent = 0;
    int sumBits = 0;  ///< of the sum of the powers of two of this factor's rows so far, without blank ones
  };

  /// `rows` all pull one way. A bundle that is not full is filled up with `blankRow`.
  CoarseWeights(std::span<const WeightedSample> rows, int32_t unit, size_t blankRow);

  std::vector<Bundle> bundles;  ///< by factor, and then by exponent
  int32_t added = 0;            ///< by rounding up
  int32_t dropped = 0;          ///< by rounding down
};

struct CoarseSurvey {
  CoarseSurvey(const ScreenWeights& weights, size_t blankRow);

  GainRule rule;
  int32_t unit;  ///< a power of two
  CoarseWeights up;
  CoarseWeights down;
};

}  // namespace cascade
