#pragma once

#include "features/base/resize.hpp"

namespace cascade {

/// A cv::Mat as a kernel sees it: interleaved channels, in rows that may have gaps.
struct Raster {
  uint8_t* data = nullptr;
  size_t step = 0;  ///< in bytes
  Size size;
  int channels = 1;

  template <class Sample = uint8_t>
  HOST_DEVICE Sample* row(int y) const {
    return reinterpret_cast<Sample*>(data + y * step);
  }
};

HOST_DEVICE int nearestInt(float value) { return static_cast<int>(std::rint(value)); }

HOST_DEVICE int clamped(int value, int least, int most) {
  return value < least ? least : (value > most ? most : value);
}

/// Where a position outside a row falls when the row is mirrored at its ends, again and again.
HOST_DEVICE int mirrored(int position, int length, bool repeatsEdge = false) {
  if (position >= 0 && position < length) return position;
  if (length == 1) return 0;
  const int period = 2 * length - (repeatsEdge ? 0 : 2);
  const int phase = (position % period + period) % period;
  return phase < length ? phase : period - phase - (repeatsEdge ? 1 : 0);
}

}  // namespace cascade
