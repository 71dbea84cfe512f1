#pragma once

// The arithmetic of cv::filter2D and cv::sepFilter2D for the GPU, rounded as theirs. The CPU calls OpenCV.

#include "features/base/raster.hpp"

namespace cascade {

/// Numbered as OpenCV numbers them.
enum class Border : uint8_t { zero = 0, replicate = 1, reflect = 2, reflect101 = 4 };
enum class SampleType : uint8_t { u8 = 0, u16 = 2, s16 = 3, f32 = 5 };

/// The pixel that stands for `position`, or -1 for a zero.
HOST_DEVICE int borderPixel(int position, int length, Border border) {
  if (position >= 0 && position < length) return position;
  if (border == Border::zero) return -1;
  return border == Border::replicate ? clamped(position, 0, length - 1)
                                     : mirrored(position, length, border == Border::reflect);
}

/// Rounded to even, and then clamped.
template <class Sample>
HOST_DEVICE Sample saturated(float value) {
  if constexpr (sizeof(Sample) == sizeof(float)) {
    return value;
  } else {
    constexpr int least = Sample(-1) < 0 ? -32768 : 0;
    constexpr int most = least + (1 << 8 * sizeof(Sample)) - 1;
    return static_cast<Sample>(nearestInt(std::fmin(std::fmax(value, float{least}), float{most})));
  }
}

/// An image and its result. Columns count samples, not pixels.
struct FilterJob {
  Raster source;
  SampleType sourceType = SampleType::u8;
  int left = 0;  ///< the source's pixel under the kernel's first value, for the result's first pixel
  int top = 0;
  Border border = Border::zero;
  Raster result;
  SampleType resultType = SampleType::u8;

  /// The source's column for one counted from `left`, or -1 for zeros.
  HOST_DEVICE int sourceColumn(int column) const {
    const int pixel = borderPixel(left + column / source.channels, source.size.width, border);
    return pixel < 0 ? -1 : pixel * source.channels + column % source.channels;
  }
  HOST_DEVICE int sourceRow(int row) const { return borderPixel(top + row, source.size.height, border); }

  HOST_DEVICE float load(int x, int y) const {
    if (x < 0 || y < 0) return 0;
    switch (sourceType) {
      case SampleType::u8: return source.row(y)[x];
      case SampleType::u16: return source.row<uint16_t>(y)[x];
      case SampleType::s16: return source.row<int16_t>(y)[x];
      case SampleType::f32: break;
    }
    return source.row<float>(y)[x];
  }

  HOST_DEVICE void store(int x, int y, float value) const {
    switch (resultType) {
      case SampleType::u8: result.row(y)[x] = saturated<uint8_t>(value); break;
      case SampleType::u16: result.row<uint16_t>(y)[x] = saturated<uint16_t>(value); break;
      case SampleType::s16: result.row<int16_t>(y)[x] = saturated<int16_t>(value); break;
      case SampleType::f32: result.row<float>(y)[x] = value; break;
    }
  }
};

/// A filter's kernel. In each method, `at` returns the sample under a position of the kernel.
struct FilterWeights {
  const float* values = nullptr;  ///< row by row or, if separable, the row and then the column
  Size size;
  bool separable = false;
  int symmetry = 0;  ///< 1 or -1 where the column is centred and mirrors itself with that sign
  float delta = 0;

  /// Zeros are skipped, so that a NaN under one does not spread. For finite samples that changes nothing.
  template <bool mayBeNan = true, class At>
  HOST_DEVICE float whole(At at) const {
    float sum = delta;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const float weight = values[y * size.width + x];
        const float added = std::fma(at(x, y), weight, sum);
        sum = mayBeNan && weight == 0 ? sum : added;
      }
    }
    return sum;
  }

  template <class At>
  HOST_DEVICE float alongRow(At at) const {
    float sum = 0;
    for (int x = 0; x < size.width; ++x) sum = std::fma(at(x), values[x], sum);
    return sum;
  }

  template <class At>
  HOST_DEVICE float downColumn(At at) const {
    const float* column = values + size.width;
    float sum = delta;
    if (symmetry == 0) {
      for (int y = 0; y < size.height; ++y) sum = std::fma(at(y), column[y], sum);
      return sum;
    }
    const int centre = size.height / 2;
    if (symmetry > 0) sum = std::fma(at(centre), column[centre], sum);
    for (int y = 1; y <= centre; ++y)
      sum = std::fma(at(centre + y) + symmetry * at(centre - y), column[centre + y], sum);
    return sum;
  }

  /// One sample of the result, straight from the source.
  HOST_DEVICE float resultAt(const FilterJob& job, int column, int row) const {
    const auto at = [&](int x, int y) {
      return job.load(job.sourceColumn(column + x * job.source.channels), job.sourceRow(row + y));
    };
    if (!separable) return whole(at);
    return downColumn([&](int y) { return alongRow([&](int x) { return at(x, y); }); });
  }
};

}  // namespace cascade
