#pragma once

#include "trainer/validation/curve.hpp"

namespace cascade {

/// The average precision on each of 1,000 sets of images, drawn with replacement. The draws depend only on
/// the number of images, so two models' lists pair up.
std::vector<double> resampledPrecisions(std::span<const ImageResult> images, double leastOverlap);

struct Interval {
  double low = 0;
  double high = 0;
};

/// The middle 95% of the differences, pair by pair.
Interval differenceInterval(std::span<const double> first, std::span<const double> second);

}  // namespace cascade
