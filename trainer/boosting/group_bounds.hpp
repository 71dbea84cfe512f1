#pragma once

// The CPU screen's two ways to bound the gains of a group of features: coarsely, and by histograms.

#include "trainer/boosting/coarse_weights.hpp"
#include "trainer/boosting/code_rows.hpp"

namespace cascade {

/// For each feature of a group, the up and the down weight between each edge of its classes and the nearer
/// end.
struct EdgeSums {
  using Side = float[coarseBinCount - 1][featuresPerGroup];
  Side up = {};
  Side down = {};
};

/// Writes an upper bound on the split gain of each Haar feature in a group (see code_rows.hpp). The bounds
/// use only the 32 classes of bins, and are vectorised, so they take a fraction of the time of histograms.
/// `sums` must have been through all earlier steps of `survey`.
void coarseBounds(const uint8_t* group, const CoarseSurvey& survey, EdgeSums& sums, float* bounds);

/// Bounds by histograms the gains of the group's features whose bit is set in `wanted`, and maybe of others.
void groupGains(FeatureType type, const uint8_t* group, uint64_t wanted, const ScreenWeights& weights,
                GainRange* gains);

}  // namespace cascade
