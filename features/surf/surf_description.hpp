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

  HOST_DEVICE float strength() const { return right * right + up * up; }
  HOST_DEVICE int degrees() const { return nearestInt(degreesOf(up, right, Fusing::polynomial)); }
};

HOST_DEVICE bool isInSector(int degrees, int sector) {
  // Less than 30° apart, or more than 330°.
  return std::abs(std::abs(degrees - 5 * sector) - 180) > 150;
}

HOST_DEVICE Wavelet waveletOf(const SummedImage& image, const SurfPoint& point, SurfTables::Offset offset) {
  const Rect square = waveletSquare(point, offset, image.pixels.size);
  if (square.width == 0) return {0, 0};
  const int side = square.width;
  const int half = side / 2;
  const auto mean = [&](Rect box) {
    return static_cast<float>(WeightedBox(box, 1, image.pitch()).of(image.at(square.x, square.y)));
  };
  // OpenCV subtracts in f64 and then rounds, which gives the same.
  return {(mean({half, 0, half, side}) - mean({0, 0, half, side})) * offset.weight,
          (mean({0, 0, side, half}) - mean({0, half, side, half})) * offset.weight};
}

/// The keypoint's orientation: the direction of the strongest sector, or of the first among equals.
HOST_DEVICE float angleOfSectors(auto sumOfSector) {
  int best = 0;
  float most = 0;
  for (int sector = 0; sector < sectorCount; ++sector) {
    const float strength = sumOfSector(sector).strength();
    best = strength > most ? sector : best;
    most = strength > most ? strength : most;
  }
  const Wavelet sum = most > 0 ? sumOfSector(best) : Wavelet{0, 0};
  return degreesOf(-sum.up, sum.right, Fusing::none);
}

/// 2×2 pixels in one word, column by column.
HOST_DEVICE uint32_t asQuad(uint32_t topLeft, uint32_t topRight, uint32_t bottomLeft, uint32_t bottomRight) {
  return topLeft | bottomLeft << 8 | topRight << 16 | bottomRight << 24;
}

/// Interpolates in a quad. The result is a whole number.
HOST_DEVICE float bilinear(uint32_t quad, float across, float down) {
  const auto pixel = [&](int number) {
#ifdef __CUDA_ARCH__
    return __uint_as_float(__byte_perm(quad, 0x4b000000, 0x7440 + number)) - 0x1p23F;
#else
    return static_cast<float>(static_cast<int>(quad >> 8 * number & 255));
#endif
  };
  const float value = pixel(0) * (1 - across) * (1 - down) + pixel(2) * across * (1 - down) +
                      pixel(1) * (1 - across) * down + pixel(3) * across * down;
  // Rounds as rint does, by instructions that every processor runs at full speed.
  return value + 0x1p23F - 0x1p23F;
}

/// A sample's position along one axis, as OpenCV has it.
struct RealCoordinate {
  double value;

  HOST_DEVICE static RealCoordinate of(float start, float step, int steps) {
    return {start + steps * double{step}};
  }
  HOST_DEVICE int whole() const { return static_cast<int>(std::floor(value)); }
  HOST_DEVICE float fraction() const { return static_cast<float>(value - whole()); }
  HOST_DEVICE int nearest() const { return static_cast<int>(std::rint(value)); }
};

/// The same in fixed point, with 32 bits after the point, which spares the conversions from and to f64.
struct FixedCoordinate {
  int64_t value;

  HOST_DEVICE static FixedCoordinate of(float start, float step, int steps) {
    return {static_cast<int64_t>(start * 0x1p32F) + steps * static_cast<int64_t>(step * 0x1p32F)};
  }
  HOST_DEVICE int whole() const { return static_cast<int>(value >> 32); }
  HOST_DEVICE float fraction() const { return static_cast<float>(static_cast<uint32_t>(value)) * 0x1p-32F; }
  HOST_DEVICE int nearest() const { return static_cast<int>((value + INT32_MAX + (whole() & 1)) >> 32); }
};

/// The square around a keypoint, rotated by its orientation. It is sampled, and then resized to the patch.
class TurnedWindow {
 public:
  struct Vector {
    float x;
    float y;
  };

  TurnedWindow() = default;
  HOST_DEVICE TurnedWindow(Size image, const SurfPoint& point, bool upright)
      : image_(image), side_(sideAround(point)) {
    const float reach = static_cast<float>(side_ - 1) / 2;
    if (upright) {
      first_ = {std::rint(point.x - reach), std::rint(point.y + reach)};
      return;
    }
    // Through f64, where the libraries of host and GPU differ too little to show in f32.
    const double radians = point.angle * radiansPerDegree;
    step_ = {static_cast<float>(std::cos(radians)), static_cast<float>(std::sin(radians))};
    first_ = {point.x - reach * step_.x + reach * step_.y, point.y - reach * step_.y - reach * step_.x};
  }

  HOST_DEVICE static int sideAround(const SurfPoint& point) {
    return static_cast<int>(patchSide * scaleOf(point));
  }

  HOST_DEVICE Size image() const { return image_; }
  HOST_DEVICE int side() const { return side_; }
  /// From one sample of a row to the next.
  HOST_DEVICE Vector step() const { return step_; }
  HOST_DEVICE Vector firstRow() const { return first_; }
  /// OpenCV steps from row to row in f32, so each start depends on all the roundings before it.
  HOST_DEVICE Vector rowAfter(Vector row) const { return {row.x - step_.y, row.y + step_.x}; }

  /// Whether every position is a multiple of 2⁻³¹ that f64 holds exactly, so that fixed point gives the same
  /// samples. That fails only for orientations within 0.23° of an axis, and for vast images.
  HOST_DEVICE bool suitsFixedPoint() const {
    const auto suits = [&](float value) {
      return std::rint(value * 0x1p31F) == value * 0x1p31F && std::fabs(value) + 2.F * side_ < 0x1p21F;
    };
    return suits(first_.x) && suits(first_.y) && suits(step_.x) && suits(step_.y);
  }

  /// Whether a sample has pixels to its right and below, as well as to its left and above.
  HOST_DEVICE bool isInside(auto x, auto y) const {
    const auto isBelow = [](unsigned place, unsigned end) { return place < end ? 1 : 0; };
    return (isBelow(x.whole(), image_.width - 1) & isBelow(y.whole(), image_.height - 1)) != 0;
  }

  /// `quadAt(x, y)` is as from `asQuad`. A sample that is not inside is the nearest pixel.
  HOST_DEVICE float sample(auto x, auto y, auto quadAt) const {
    if (isInside(x, y)) return bilinear(quadAt(x.whole(), y.whole()), x.fraction(), y.fraction());
    return quadAt(clamped(x.nearest(), 0, image_.width - 1), clamped(y.nearest(), 0, image_.height - 1)) &
           255;
  }

  template <class Coordinate>
  HOST_DEVICE float sampleOfRow(Vector row, int column, auto quadAt) const {
    return sample(Coordinate::of(row.x, step_.x, column), Coordinate::of(row.y, step_.y, column), quadAt);
  }

 private:
  Size image_;
  int side_ = 0;
  Vector step_{0, -1};
  Vector first_{};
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

/// `sampleAt(column)` gives one row of the window, and is called for each of the columns in turn.
template <class SampleAt>
HOST_DEVICE float weightedRow(const AreaSpan& columns, SampleAt sampleAt) {
  float sum = sampleAt(columns.first) * columns.firstWeight;
  if (columns.count == 1) return sum;
  const int last = columns.first + columns.count - 1;
  for (int column = columns.first + 1; column < last; ++column) sum += sampleAt(column) * columns.weight;
  return sum + sampleAt(last) * columns.lastWeight;
}

/// Writes the 4 values of one of the patch's regions, or 8 if `extended`.
HOST_DEVICE void describeRegion(const uint8_t* patch, const SurfTables& tables, int region, bool extended,
                                float* values) {
  float sums[8] = {};
  for (int i = 0; i < 25; ++i) {
    const int y = region / 4 * 5 + i / 5;
    const int x = region % 4 * 5 + i % 5;
    const uint8_t* upper = patch + y * patchSide + x;
    const uint8_t* lower = upper + patchSide;
    const float weight = tables.gaussian[y] * tables.gaussian[x];
    const float dx = (upper[1] - upper[0] + lower[1] - lower[0]) * weight;
    const float dy = (lower[0] - upper[0] + lower[1] - upper[1]) * weight;
    // Adding a zero changes nothing, and lets the sums stay in registers.
    const auto add = [&](int first, float value) {
      sums[first] += value;
      sums[first + 1] += std::fabs(value);
    };
    add(0, extended && dy < 0 ? 0 : dx);
    add(4, extended && dx < 0 ? 0 : dy);
    if (!extended) continue;
    add(2, dy < 0 ? dx : 0);
    add(6, dx < 0 ? dy : 0);
  }
  for (int i = 0; extended && i < 8; ++i) values[i] = sums[i];
  for (int i = 0; !extended && i < 4; ++i) values[i] = sums[i % 2 * 4 + i / 2];
}

/// The factor that gives the descriptor a length of 1.
HOST_DEVICE float unitScale(const float* values, int count) {
  double squares = 0;
  for (int i = 0; i < count; ++i) squares += values[i] * values[i];
  return static_cast<float>(1 / (std::sqrt(squares) + 0x1p-23));
}

}  // namespace cascade
