#pragma once

// SURF keypoint detection (Bay, Tuytelaars and Van Gool, 2006), rounded as in cv::xfeatures2d::SURF.

#include "features/base/raster.hpp"
#include "features/cascade/integral.hpp"

namespace cascade {

/// Laid out as cv::KeyPoint.
struct SurfPoint {
  float x = 0;
  float y = 0;
  float size = 0;
  float angle = -1;
  float response = 0;
  int octave = 0;
  int sign = 0;  ///< of the Laplacian
};

/// The order in which OpenCV sorts keypoints. Points that tie there are ordered by their sign.
HOST_DEVICE bool isStronger(const SurfPoint& a, const SurfPoint& b) {
  if (a.response != b.response) return a.response > b.response;
  if (a.size != b.size) return a.size > b.size;
  if (a.octave != b.octave) return a.octave > b.octave;
  if (a.y != b.y) return a.y > b.y;
  return a.x != b.x ? a.x < b.x : a.sign < b.sign;
}

/// The weights of OpenCV 4's cvtColor.
HOST_DEVICE uint8_t greyOf(const uint8_t* pixel, int channels) {
  return channels == 1 ? pixel[0] : (3735 * pixel[0] + 19235 * pixel[1] + 9798 * pixel[2] + 16384) >> 15;
}

/// A grey image with its integral image, whose rows have one entry more.
struct SummedImage {
  Raster pixels;
  const uint32_t* sums = nullptr;

  HOST_DEVICE int pitch() const { return pixels.size.width + 1; }
  HOST_DEVICE const uint32_t* at(int x, int y) const { return sums + static_cast<size_t>(y) * pitch() + x; }
};

struct WeightedBox {
  BoxCorners corners;
  float weight = 0;

  HOST_DEVICE WeightedBox(BoxCorners given, float ofSum) : corners(given), weight(ofSum) {}
  /// The mean of that box, times `factor`.
  HOST_DEVICE WeightedBox(Rect box, float factor, int pitch)
      : corners(boxCorners(box, false, {1, pitch})),
        weight(factor / (static_cast<float>(box.width) * static_cast<float>(box.height))) {}

  HOST_DEVICE double of(auto origin) const {
    return static_cast<float>(static_cast<int32_t>(boxSum(origin, corners))) * weight;
  }
};

/// Box filters for the second derivatives, at one size. Their boxes lie on a grid of ninths, and so the
/// compiler can see which corners they share.
struct HessianFilter {
  int size = 0;
  int step = 1;    ///< between the samples of its octave, in pixels
  int margin = 0;  ///< samples from a filter's corner to its centre
  int columns[10] = {};
  int rows[10] = {};          ///< as distances in the table
  float bandWeights[3] = {};  ///< of xx, and so of yy
  float squareWeights[4] = {};

  HessianFilter() = default;
  HOST_DEVICE HessianFilter(int octave, int layer, int pitch)
      : size((9 + 6 * layer) << octave), step(1 << octave), margin(size / 2 / step) {
    for (int i = 0; i < 10; ++i) {
      columns[i] = nearestInt(static_cast<float>(size) / 9 * i);
      rows[i] = columns[i] * pitch;
    }
    const auto weightOf = [&](Rect box, float factor) {
      return WeightedBox({0, 0, columns[box.x + box.width] - columns[box.x],
                          columns[box.y + box.height] - columns[box.y]},
                         factor, pitch)
          .weight;
    };
    for (int i = 0; i < 3; ++i) bandWeights[i] = weightOf(band(i, false), i == 1 ? -2 : 1);
    for (int i = 0; i < 4; ++i) squareWeights[i] = weightOf(square(i), i % 2 == i / 2 ? 1 : -1);
  }

  HOST_DEVICE static Rect band(int i, bool ofY) { return ofY ? Rect{2, 3 * i, 5, 3} : Rect{3 * i, 2, 3, 5}; }
  HOST_DEVICE static Rect square(int i) { return {1 + i % 2 * 4, 1 + i / 2 * 4, 3, 3}; }

  /// The first pixel, along either axis, of the filter for that sample.
  HOST_DEVICE int cornerOf(int sample) const { return step * (sample - margin); }
  HOST_DEVICE bool fits(int sample, int length) const {
    return sample >= margin && cornerOf(sample) + size <= length;
  }

  HOST_DEVICE double valueOf(Rect box, float weight, auto origin) const {
    const int left = columns[box.x];
    const int right = columns[box.x + box.width];
    const int top = rows[box.y];
    const int bottom = rows[box.y + box.height];
    return WeightedBox({top + left, top + right, bottom + left, bottom + right}, weight).of(origin);
  }
  HOST_DEVICE float curvature(bool ofY, auto origin) const {
    const auto part = [&](int i) { return valueOf(band(i, ofY), bandWeights[i], origin); };
    return static_cast<float>(part(0) + part(1) + part(2));
  }
  HOST_DEVICE float trace(const uint32_t* origin) const {
    return curvature(false, origin) + curvature(true, origin);
  }
  HOST_DEVICE float response(auto origin) const {
    const auto part = [&](int i) { return valueOf(square(i), squareWeights[i], origin); };
    const auto mixed = static_cast<float>(part(0) + part(1) + part(2) + part(3));
    return curvature(false, origin) * curvature(true, origin) - 0.81F * mixed * mixed;
  }
};

/// The samples of a layer in which peaks are sought: those whose neighbours in the next layer exist.
HOST_DEVICE Rect searchedSamples(Size image, int octave, int layer) {
  const int margin = (9 + 6 * (layer + 1)) / 2 + 1;
  return {margin, margin, (image.width >> octave) - 2 * margin, (image.height >> octave) - 2 * margin};
}

/// The responses around one sample, in its layer and those below and above.
struct ResponseCube {
  const float* layers[3];
  int pitch = 0;

  HOST_DEVICE float at(int x, int y, int layer) const { return layers[layer + 1][y * pitch + x]; }

  /// The flags say whether the layers below and above count.
  HOST_DEVICE bool isPeakAbove(float threshold, bool looksDown = true, bool looksUp = true) const {
    const float centre = at(0, 0, 0);
    if (!(centre > threshold)) return false;
    // Its own layer first, where most samples are beaten.
    for (int i = 0; i < 27; ++i) {
      const bool isRival = i < 9 ? i != 4 : (i < 18 ? looksDown : looksUp);
      if (isRival && !(centre > at(i % 3 - 1, i / 3 % 3 - 1, i < 9 ? 0 : (i < 18 ? -1 : 1)))) return false;
    }
    return true;
  }

  /// One Newton step in x, y and layer, by Cramer's rule. False unless it stays within a sample.
  HOST_DEVICE bool refine(float (&offset)[3]) const {
    const float centre = at(0, 0, 0);
    const float xy = (at(1, 1, 0) - at(-1, 1, 0) - at(1, -1, 0) + at(-1, -1, 0)) / 4;
    const float xs = (at(1, 0, 1) - at(-1, 0, 1) - at(1, 0, -1) + at(-1, 0, -1)) / 4;
    const float ys = (at(0, 1, 1) - at(0, -1, 1) - at(0, 1, -1) + at(0, -1, -1)) / 4;
    const float x[3] = {at(-1, 0, 0) - 2 * centre + at(1, 0, 0), xy, xs};
    const float y[3] = {xy, at(0, -1, 0) - 2 * centre + at(0, 1, 0), ys};
    const float s[3] = {xs, ys, at(0, 0, -1) - 2 * centre + at(0, 0, 1)};
    const float downhill[3] = {-(at(1, 0, 0) - at(-1, 0, 0)) / 2, -(at(0, 1, 0) - at(0, -1, 0)) / 2,
                               -(at(0, 0, 1) - at(0, 0, -1)) / 2};
    const auto determinant = [](const float* a, const float* b, const float* c) {
      return a[0] * (b[1] * c[2] - b[2] * c[1]) - b[0] * (a[1] * c[2] - a[2] * c[1]) +
             c[0] * (a[1] * b[2] - a[2] * b[1]);
    };
    const float whole = determinant(x, y, s);
    if (whole == 0) return false;
    offset[0] = 1 / whole * determinant(downhill, y, s);
    offset[1] = 1 / whole * determinant(x, downhill, s);
    offset[2] = 1 / whole * determinant(x, y, downhill);
    return (offset[0] != 0 || offset[1] != 0 || offset[2] != 0) && std::fabs(offset[0]) <= 1 &&
           std::fabs(offset[1]) <= 1 && std::fabs(offset[2]) <= 1;
  }
};

struct PeakFinder {
  SummedImage image;
  SummedImage mask;  ///< with sums of 0 and 1, or without any
  float threshold = 0;

  /// Whether the sample at (`x`, `y`) of `filter`'s layer is a keypoint.
  HOST_DEVICE bool find(const HessianFilter& filter, int octave, int x, int y, const ResponseCube& cube,
                        SurfPoint& point) const {
    float offset[3];
    if (!cube.isPeakAbove(threshold) || !cube.refine(offset)) return false;
    const int left = filter.cornerOf(x);
    const int top = filter.cornerOf(y);
    const float toCentre = static_cast<float>(filter.size - 1) * 0.5F;
    const float trace = filter.trace(image.at(left, top));
    point.x = left + toCentre + offset[0] * filter.step;
    point.y = top + toCentre + offset[1] * filter.step;
    point.size = std::rint(filter.size + offset[2] * (6 * filter.step));
    point.response = cube.at(0, 0, 0);
    point.octave = octave;
    point.sign = trace > 0 ? 1 : (trace < 0 ? -1 : 0);
    if (mask.sums == nullptr) return true;
    return WeightedBox({0, 0, filter.size, filter.size}, 1, mask.pitch()).of(mask.at(left, top)) >= 0.5 &&
           mask.pixels.row(nearestInt(point.y))[nearestInt(point.x)] != 0;
  }
};

}  // namespace cascade
