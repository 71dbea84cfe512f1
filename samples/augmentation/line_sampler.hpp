#pragma once

#include <span>

#include "features/base/resize.hpp"

namespace cascade {

/// Evenly spaced places along one axis of a picture, in 65,536ths of a pixel.
struct Walk {
  int64_t start = 0;
  int64_t step = 0;
};

/// Samples a picture bilinearly along a line. Past its outermost pixels the picture is reflected, again and
/// again. Both its sides must be at least 2.
void sampleLine(ImageView image, Walk x, Walk y, std::span<uint8_t> samples);

}  // namespace cascade
