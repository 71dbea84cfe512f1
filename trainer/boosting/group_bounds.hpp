#pragma once

// The CPU screen's two ways to bound the gains of a group of features: coarsely, and by histograms.

#include <span>

#include "trainer/boosting/code_rows.hpp"
#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

/// Sample weights for `coarseBounds`, rounded to five significant bits so that samples of equal weight can be
/// counted rather than added. A rounded weight is an odd factor times a power of two times the unit.
struct CoarseWeights {
  /// Eight samples of one rounded weight.
  struct Bundle {
    std::array<uint32_t, 8> offsets;  ///< of their rows in a group of codes, in bytes
    unsigned factor = 0;
    int exponent = 0;
    int sumBits = 0;  ///< the bit width of the sum of 2^exponent over this factor's real rows so far
  };

  /// `rows` are all up weights or all down weights. `blankRow` pads the last bundle of each weight.
  CoarseWeights(std::span<const WeightedSample> rows, int32_t unit, size_t blankRow);

  std::vector<Bundle> bundles;  ///< by factor, and then by exponent
  int32_t added = 0;            ///< the total weight that rounding up has added
  int32_t dropped = 0;          ///< and that rounding down has dropped
};

/// A node's rounded weights, prepared once for all the calls of `coarseBounds` in a survey.
struct CoarseSurvey {
  CoarseSurvey(const ScreenWeights& weights, size_t blankRow);

  GainRule rule;
  int32_t unit;  ///< a power of two
  CoarseWeights up;
  CoarseWeights down;
};

/// Writes an upper bound on the split gain of each Haar feature in a group (see code_rows.hpp). The bounds
/// use only the 32 classes of bins, and are vectorised, so they take a fraction of the time of histograms.
void coarseBounds(const uint8_t* group, const CoarseSurvey& survey, float* bounds);

/// Bounds by histograms the gains of the group's features whose bit is set in `wanted`, and maybe of others.
void groupGains(FeatureType type, const uint8_t* group, uint64_t wanted, const ScreenWeights& weights,
                GainRange* gains);

}  // namespace cascade
