#pragma once

// Quantises a Haar feature's values into histogram bins of roughly equal count. The model depends on only one
// property, which holds exactly: a greater value never gets a lower bin.

#include <cmath>

#include "features/base/host_device.hpp"

namespace cascade {

/// How many samples, the probes, are evaluated to place the bins. It must be a power of 3.
inline constexpr int probeCount = 81;

struct BinScale {
  float centre = 0;
  float inverseSpread = 0;
};

/// The median of medians of three. It is near the true one, and needs no branch.
HOST_DEVICE float roughMedian(const float* values) {
  const auto lower = [](float a, float b) { return a < b ? a : b; };
  const auto higher = [](float a, float b) { return a < b ? b : a; };
  const auto middle = [&](float a, float b, float c) { return higher(lower(a, b), lower(higher(a, b), c)); };
  constexpr int third = probeCount / 3;
  float medians[third];
  for (int i = 0; i < third; ++i) medians[i] = middle(values[i], values[i + third], values[i + 2 * third]);
  for (int count = third / 3; count > 0; count /= 3) {
    for (int i = 0; i < count; ++i)
      medians[i] = middle(medians[i], medians[i + count], medians[i + 2 * count]);
  }
  return medians[0];
}

/// Estimates the median of the values and their median absolute deviation. Overwrites `probes`.
HOST_DEVICE BinScale binScale(float* probes) {
  const float centre = roughMedian(probes);
  for (int i = 0; i < probeCount; ++i) probes[i] = std::fabs(probes[i] - centre);
  const float spread = roughMedian(probes);
  constexpr float spreadOfEqualValues = 0.01F;
  return {centre, 1 / (spread > 1e-9F ? spread : spreadOfEqualValues)};
}

/// Bins by the distribution function of a heavy-tailed bell curve. Every step is monotone, rounding included.
template <int binCount>
HOST_DEVICE int binOf(float value, BinScale scale) {
  constexpr int half = binCount / 2;
  const float offset = (value - scale.centre) * scale.inverseSpread;
  const float distance = std::fabs(offset);
  const auto fromEnd = static_cast<int>((binCount - 0.01F) / (2 + distance * (1 + distance)));
  static_assert(static_cast<int>((binCount - 0.01F) / 2) == half - 1);
  return offset < 0 ? fromEnd : binCount - 1 - fromEnd;
}

}  // namespace cascade
