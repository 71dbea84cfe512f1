#pragma once

// A SURF keypoint's orientation and descriptor, in pieces that threads can share without changing a bit.

#include "features/base/angle.hpp"
#include "features/surf/surf_detection.hpp"

namespace cascade {

inline constexpr int waveletCount = 113;
inline constexpr int sectorCount = 72;
inline constexpr int patchSide = 21;
inline constexpr int regionCount = 16;
inline constexpr float uprightAngle = 270;

/// The Gaussian weights for the orientation and the descriptor. The host computes them, since they need exp.
struct SurfTables {
  struct Offset {
    int x = 0;
    int y = 0;
    float weight = 0;
  };

  Offset wavelets[waveletCount];
  float gaussian[patchSide - 1];
};

HOST_DEVICE float scaleOf(const SurfPoint& point) { return point.size * 1.2F / 9; }
HOST_DEVICE int waveletSide(const SurfPoint& point) { return 2 * nearestInt(2 * scaleOf(point)); }

/// The square of one of the wavelets around a keypoint. Its width is 0 unless it lies in the image.
HOST_DEVICE Rect waveletSquare(const SurfPoint& point, SurfTables::Offset offset, Size image) {
  const int side = waveletSide(point);
  const float half = static_cast<float>(side - 1) / 2;
  const int x = nearestInt(point.x + offset.x * scaleOf(point) - half);
  const int y = nearestInt(point.y + offset.y * scaleOf(point) - half);
  return {x, y, x >= 0 && y >= 0 && x + side <= image.width && y + side <= image.height ? side : 0, side};
}

/// A wavelet's response, or a sum of them. `up` is top less bottom.
struct Wavelet {
  float right;
  float up;
  int degrees;

  HOST_DEVICE float strength() const { return right * right + up * up; }

  HOST_DEVICE void addIfInSector(Wavelet other, int sector) {
    const int turn = other.degrees - 5 * sector;
    const int apart = turn < 0 ? -turn : turn;
    const bool inside = apart < 30 || apart > 330;
    right += inside ? other.right : 0;
    up += inside ? other.up : 0;
  }
};

HOST_DEVICE Wavelet waveletOf(const SummedImage& image, const SurfPoint& point, SurfTables::Offset offset) {
  const Rect square = waveletSquare(point, offset, image.pixels.size);
  if (square.width == 0) return {0, 0, 0};
  const int side = square.width;
  const int half = side / 2;
  const auto mean = [&](Rect box) {
    return WeightedBox(box, 1, image.pitch()).of(image.at(square.x, square.y));
  };
  const float right =
      static_cast<float>(mean({half, 0, half, side}) - mean({0, 0, half, side})) * offset.weight;
  const float up = static_cast<float>(mean({0, 0, side, half}) - mean({0, half, side, half})) * offset.weight;
  return {right, up, nearestInt(degreesOf(up, right, Fusing::polynomial))};
}

/// The keypoint's orientation: the direction of the strongest sector, or of the first among equals.
HOST_DEVICE float angleOfSectors(const Wavelet* sectors) {
  Wavelet best{0, 0, 0};
  for (int i = 0; i < sectorCount; ++i) {
    if (sectors[i].strength() > best.strength()) best = sectors[i];
  }
  return degreesOf(-best.up, best.right, Fusing::none);
}

/// 2×2 pixels in one word.
HOST_DEVICE uint32_t asQuad(uint32_t topLeft, uint32_t topRight, uint32_t bottomLeft, uint32_t bottomRight) {
  return topLeft | topRight << 8 | bottomLeft << 16 | bottomRight << 24;
}

/// Samples the square around a keypoint, rotated by its orientation. The square is then resized to the patch.
class TurnedWindow {
 public:
  TurnedWindow() = default;
  HOST_DEVICE TurnedWindow(Raster image, const SurfPoint& point, bool upright)
      : image_(image),
        side_(static_cast<int>(patchSide * scaleOf(point))),
        pitch_(static_cast<int>(image.step)),
        reach_(upright ? 0 : 1) {
    const float reach = static_cast<float>(side_ - 1) / 2;
    if (upright) {
      first_ = {std::rint(point.x - reach), std::rint(point.y + reach)};
      return;
    }
    // Through f64, where the libraries of host and GPU differ too little to show in f32.
    const double radians = point.angle * radiansPerDegree;
    cosine_ = static_cast<float>(std::cos(radians));
    sine_ = static_cast<float>(std::sin(radians));
    first_ = {point.x - reach * cosine_ + reach * sine_, point.y - reach * sine_ - reach * cosine_};
  }

  struct RowStart {
    float x;
    float y;
  };

  HOST_DEVICE int side() const { return side_; }
  HOST_DEVICE RowStart firstRow() const { return first_; }
  /// OpenCV steps from row to row in f32, so each start depends on all the roundings before it.
  HOST_DEVICE RowStart rowAfter(RowStart row) const { return {row.x - sine_, row.y + cosine_}; }

  /// Where a sample lies between four pixels. At the image's border it is the nearest pixel alone.
  struct Place {
    int offset;
    int reach;  ///< 1 if it has a pixel to the right and below, else 0
    float across;
    float down;

    /// `pixels` are as from `asQuad`.
    HOST_DEVICE int blend(uint32_t pixels) const {
      const auto pixel = [&](int number) {
        return static_cast<float>(static_cast<int>(pixels >> 8 * number & 255));
      };
      return nearestInt(pixel(0) * (1 - across) * (1 - down) + pixel(1) * across * (1 - down) +
                        pixel(2) * (1 - across) * down + pixel(3) * across * down);
    }
  };

  /// A sample's position, and the pixel above and to the left of it.
  struct Position {
    double x;
    double y;
    int left;
    int top;
  };

  HOST_DEVICE Position positionOf(RowStart row, int column) const {
    const double x = row.x + column * double{cosine_};
    const double y = row.y + column * double{sine_};
    return {x, y, static_cast<int>(std::floor(x)), static_cast<int>(std::floor(y))};
  }

  /// As in `Place`. Like the next two it has no branch, so that a loop over it is vectorised.
  HOST_DEVICE int reachAt(Position at) const {
    const auto isBelow = [](unsigned place, unsigned end) { return place < end ? 1 : 0; };
    return reach_ & isBelow(at.left, image_.size.width - 1) & isBelow(at.top, image_.size.height - 1);
  }

  HOST_DEVICE Place placeOf(Position at, int reach) const {
    const int nearest = clamped(static_cast<int>(std::rint(at.y)), 0, image_.size.height - 1) * pitch_ +
                        clamped(static_cast<int>(std::rint(at.x)), 0, image_.size.width - 1);
    return {reach > 0 ? at.top * pitch_ + at.left : nearest, reach,
            static_cast<float>(at.x - at.left) * reach, static_cast<float>(at.y - at.top) * reach};
  }

  HOST_DEVICE uint32_t pixelsAt(int offset, int reach) const {
    const uint8_t* upper = image_.data + offset;
    const uint8_t* lower = upper + reach * pitch_;
    return asQuad(upper[0], upper[reach], lower[0], lower[reach]);
  }

  /// For the GPU, on which a load costs more than a branch. `quads` has the four pixels for every offset.
  HOST_DEVICE int sample(RowStart row, int column, auto quads) const {
    const Position at = positionOf(row, column);
    if (reachAt(at) == 0) return quads[placeOf(at, 0).offset] & 255;
    const Place place = placeOf(at, 1);
    return place.blend(quads[place.offset]);
  }

 private:
  Raster image_;
  int side_ = 0;
  int pitch_ = 0;
  int reach_ = 0;
  float cosine_ = 0;
  float sine_ = -1;
  RowStart first_{};
};

/// What one pixel of the patch takes from the window along one axis, under cv::resize's INTER_AREA.
struct AreaSpan {
  int first = 0;
  int count = 0;
  float firstWeight = 0;
  float weight = 0;
  float lastWeight = 0;

  AreaSpan() = default;
  HOST_DEVICE AreaSpan(int side, int pixel) {
    const double step = resizeStep(side, patchSide);
    if (side < patchSide) {
      // Enlarging interpolates between two, in 2048ths.
      first = static_cast<int>(pixel * step);
      const auto past = static_cast<float>(pixel + 1 - (first + 1) * (double{patchSide} / side));
      const float share = past <= 0 || first + 1 >= side ? 0 : past - std::floor(past);
      count = share > 0 ? 2 : 1;
      firstWeight = std::rint(2048 * (1 - share));
      lastWeight = std::rint(2048 * share);
    } else if (side % patchSide == 0) {
      count = side / patchSide;
      first = pixel * count;
      firstWeight = weight = lastWeight = 1;
    } else {
      constexpr double leastOverlap = 1e-3;
      const double start = pixel * step;
      const double end = start + step;
      first = static_cast<int>(start + leastOverlap);
      const auto last = static_cast<int>(end - leastOverlap);
      count = last - first + 1;
      weight = static_cast<float>(1 / step);
      firstWeight = start - first > leastOverlap ? static_cast<float>((first + 1 - start) / step) : weight;
      lastWeight = last + 1 - end > leastOverlap ? static_cast<float>((end - last) / step) : weight;
    }
  }

  HOST_DEVICE float weightOf(int i) const {
    return i == 0 ? firstWeight : (i + 1 == count ? lastWeight : weight);
  }
};

/// One pixel of the patch. `rowSum(i)` is called for each row of `rows` in turn, and gives its samples summed
/// by their columns' weights.
template <class RowSum>
HOST_DEVICE int patchPixel(int side, const AreaSpan& rows, RowSum rowSum) {
  if (side < patchSide) {
    int sum = 2;
    for (int i = 0; i < rows.count; ++i)
      sum += static_cast<int>(rows.weightOf(i)) * (static_cast<int>(rowSum(i)) >> 4) >> 16;
    return sum >> 2;
  }
  if (side % patchSide == 0) {
    int sum = 0;
    for (int i = 0; i < rows.count; ++i) sum += static_cast<int>(rowSum(i));
    return rows.count == 2 ? (sum + 2) >> 2 : nearestInt(sum * (1.F / (rows.count * rows.count)));
  }
  float sum = 0;
  for (int i = 0; i < rows.count; ++i) sum += rows.weightOf(i) * rowSum(i);
  return nearestInt(sum);
}

/// `sampleAt(column)` gives one row of the window.
template <class SampleAt>
HOST_DEVICE float weightedRow(const AreaSpan& columns, SampleAt sampleAt) {
  float sum = 0;
  for (int i = 0; i < columns.count; ++i) sum += sampleAt(columns.first + i) * columns.weightOf(i);
  return sum;
}

/// Writes the 4 values of one of the patch's regions, or 8 if `extended`.
HOST_DEVICE void describeRegion(const uint8_t* patch, const SurfTables& tables, int region, bool extended,
                                float* values) {
  for (int i = 0; i < (extended ? 8 : 4); ++i) values[i] = 0;
  for (int i = 0; i < 25; ++i) {
    const int y = region / 4 * 5 + i / 5;
    const int x = region % 4 * 5 + i % 5;
    const uint8_t* upper = patch + y * patchSide + x;
    const uint8_t* lower = upper + patchSide;
    const float weight = tables.gaussian[y] * tables.gaussian[x];
    const float dx = (upper[1] - upper[0] + lower[1] - lower[0]) * weight;
    const float dy = (lower[0] - upper[0] + lower[1] - upper[1]) * weight;
    float* ofX = values + (extended && dy < 0 ? 2 : 0);
    float* ofY = values + (extended ? (dx < 0 ? 6 : 4) : 1);
    const int toMagnitude = extended ? 1 : 2;
    ofX[0] += dx;
    ofX[toMagnitude] += std::fabs(dx);
    ofY[0] += dy;
    ofY[toMagnitude] += std::fabs(dy);
  }
}

/// The factor that gives the descriptor a length of 1.
HOST_DEVICE float unitScale(const float* values, int count) {
  double squares = 0;
  for (int i = 0; i < count; ++i) squares += values[i] * values[i];
  return static_cast<float>(1 / (std::sqrt(squares) + 0x1p-23));
}

}  // namespace cascade
