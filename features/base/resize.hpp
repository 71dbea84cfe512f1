#pragma once

// OpenCV's INTER_LINEAR_EXACT, bit for bit. It is pointwise, so any part of a resized image can be computed
// alone, and it rounds only once, so the two axes may be blended in either order.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "features/base/geometry.hpp"

namespace cascade {

/// 8-bit grey pixels, row after row with no gaps.
struct ImageView {
  const uint8_t* pixels = nullptr;
  Size size;

  HOST_DEVICE const uint8_t* row(int y) const { return pixels + static_cast<size_t>(y) * size.width; }
};

/// A target pixel takes `weight`/256 of source pixel `second()` and the rest of `first`.
struct alignas(8) ResizeTap {
  int first = 0;
  int weight = 0;

  /// Never past the border, where the weight is 0.
  HOST_DEVICE int second() const { return first + (weight > 0 ? 1 : 0); }
};

HOST_DEVICE double resizeStep(int sourceLength, int targetLength) {
  return 1.0 / (static_cast<double>(targetLength) / sourceLength);
}

HOST_DEVICE ResizeTap resizeTap(int target, double step, int sourceLength) {
  const double position = step * (target + 0.5) - 0.5;
  const double whole = std::floor(position);
  if (whole < 0) return {0, 0};
  if (whole >= sourceLength - 1) return {sourceLength - 1, 0};
  return {static_cast<int>(whole), static_cast<int>(std::rint(256 * (position - whole)))};
}

HOST_DEVICE int blend(int first, int second, int weight) { return first * 256 + (second - first) * weight; }

/// Brings a value that was blended along both axes back to 8 bits.
HOST_DEVICE int roundBlended(int value) { return (value + 32768) >> 16; }

/// Of one of `channels` interleaved ones. `source` is an ImageView or a Raster.
template <class Rows>
HOST_DEVICE int resizedPixel(Rows source, ResizeTap x, ResizeTap y, int channel = 0, int channels = 1) {
  const int left = x.first * channels + channel;
  const int right = x.second() * channels + channel;
  const uint8_t* upper = source.row(y.first);
  const uint8_t* lower = source.row(y.second());
  return roundBlended(blend(blend(upper[left], upper[right], x.weight),
                            blend(lower[left], lower[right], x.weight), y.weight));
}

/// The vertical half of resizing, for part of one row. It leaves 16 bits a pixel, and is inlined to be
/// vectorised.
HOST_DEVICE void blendRows(ImageView source, ResizeTap y, int first, int count,
                           uint16_t* __restrict blended) {
  const uint8_t* __restrict upper = source.row(y.first) + first;
  const uint8_t* __restrict lower = source.row(y.second()) + first;
  const auto weight = static_cast<uint16_t>(y.weight);
  for (int x = 0; x < count; ++x) blended[x] = blend(upper[x], lower[x], weight);
}

/// Writes the pixels of `part` of the image that `source` becomes when resized to `level`.
void resizePart(ImageView source, Size level, Rect part, uint8_t* target);

}  // namespace cascade
