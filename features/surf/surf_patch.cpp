#include "features/surf/surf_patch.hpp"

#include <algorithm>
#include <memory>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/surf/surf_patch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The lanes of a vector take neighbouring rows of the window, since each row must be summed in order.
constexpr hn::CappedTag<float, maxLanes> floats;
constexpr hn::RebindToSigned<decltype(floats)> ints;
using Floats = hn::Vec<decltype(floats)>;
using Ints = hn::Vec<decltype(ints)>;

/// What `bilinear` takes, for some columns of those rows. A sample that is not inside has fractions of 0.
struct Taps {
  static constexpr int columns = 64;

  /// The number of each quad's first pixel, and later the quad.
  alignas(64) int32_t pixels[columns * maxLanes];
  alignas(64) float across[columns * maxLanes];
  alignas(64) float down[columns * maxLanes];
};

struct RowStarts {
  alignas(64) float x[maxLanes];
  alignas(64) float y[maxLanes];
};

/// The places of `TurnedWindow::sample`, with RealCoordinate.
HWY_NOINLINE void placeInReals(TurnedWindow window, const RowStarts& rows, int first, int count,
                               Taps& __restrict taps) {
  const int lanes = hn::Lanes(floats);
  const auto [width, height] = window.image();
  for (int column = 0; column < count; ++column) {
    for (int i = 0; i < lanes; ++i) {
      const auto x = RealCoordinate::of(rows.x[i], window.step().x, first + column);
      const auto y = RealCoordinate::of(rows.y[i], window.step().y, first + column);
      const int nearest = clamped(y.nearest(), 0, height - 1) * width + clamped(x.nearest(), 0, width - 1);
      const int inside = window.isInside(x, y) ? 1 : 0;
      taps.pixels[column * lanes + i] = inside > 0 ? y.whole() * width + x.whole() : nearest;
      taps.across[column * lanes + i] = x.fraction() * inside;
      taps.down[column * lanes + i] = y.fraction() * inside;
    }
  }
}

// A FixedCoordinate takes two 32-bit lanes here. Its fraction lacks the last bit, which is 0, so that it
// converts as a signed number and carries into the sign.

HWY_INLINE void advance(Ints& whole, Ints& fraction, FixedCoordinate step) {
  const Ints sum = hn::Add(fraction, hn::Set(ints, static_cast<uint32_t>(step.value) / 2));
  whole = hn::Sub(hn::Add(whole, hn::Set(ints, step.whole())), hn::BroadcastSignBit(sum));
  fraction = hn::And(sum, hn::Set(ints, INT32_MAX));
}

HWY_INLINE void startAt(const float* starts, FixedCoordinate skipped, Ints& whole, Ints& fraction) {
  const Floats start = hn::Load(floats, starts);
  whole = hn::ConvertTo(ints, start);
  // Exact, which the distance from a negative start's floor would not be.
  const Ints rest =
      hn::ConvertTo(ints, hn::Mul(hn::Sub(start, hn::ConvertTo(floats, whole)), hn::Set(floats, 0x1p31F)));
  whole = hn::Add(whole, hn::BroadcastSignBit(rest));
  fraction = hn::And(rest, hn::Set(ints, INT32_MAX));
  advance(whole, fraction, skipped);
}

HWY_INLINE Ints nearestPixel(Ints whole, Ints fraction, int length) {
  const Ints past =
      hn::Add(hn::Add(fraction, hn::Set(ints, INT32_MAX / 2)), hn::And(whole, hn::Set(ints, 1)));
  return hn::Clamp(hn::Sub(whole, hn::BroadcastSignBit(past)), hn::Zero(ints), hn::Set(ints, length - 1));
}

/// The same places with FixedCoordinate.
HWY_NOINLINE void placeInFixedPoint(TurnedWindow window, const RowStarts& rows, int first, int count,
                                    Taps& __restrict taps) {
  const int lanes = hn::Lanes(floats);
  const Size image = window.image();
  const auto stepX = FixedCoordinate::of(0, window.step().x, 1);
  const auto stepY = FixedCoordinate::of(0, window.step().y, 1);
  Ints x, y, fractionX, fractionY;
  startAt(rows.x, {first * stepX.value}, x, fractionX);
  startAt(rows.y, {first * stepY.value}, y, fractionY);
  for (int i = 0; i < count * lanes; i += lanes) {
    const auto place = [&](Ints left, Ints top, Ints across, Ints down) HWY_ATTR {
      hn::Store(hn::Add(hn::Mul(top, hn::Set(ints, image.width)), left), ints, taps.pixels + i);
      hn::Store(hn::Mul(hn::ConvertTo(floats, across), hn::Set(floats, 0x1p-31F)), floats, taps.across + i);
      hn::Store(hn::Mul(hn::ConvertTo(floats, down), hn::Set(floats, 0x1p-31F)), floats, taps.down + i);
    };
    const Ints room = hn::Or(hn::Or(x, hn::Sub(hn::Set(ints, image.width - 2), x)),
                             hn::Or(y, hn::Sub(hn::Set(ints, image.height - 2), y)));
    const auto outside = hn::MaskFromVec(hn::BroadcastSignBit(room));
    if (hn::AllFalse(ints, outside)) {
      place(x, y, fractionX, fractionY);
    } else {
      place(hn::IfThenElse(outside, nearestPixel(x, fractionX, image.width), x),
            hn::IfThenElse(outside, nearestPixel(y, fractionY, image.height), y),
            hn::IfThenZeroElse(outside, fractionX), hn::IfThenZeroElse(outside, fractionY));
    }
    advance(x, fractionX, stepX);
    advance(y, fractionY, stepY);
  }
}

HWY_NOINLINE void sampleTaps(const uint8_t* pairs, Taps& __restrict taps, int count,
                             float* __restrict samples) {
  const int lanes = hn::Lanes(floats);
  // In one loop, the long waits for the gather and for the arithmetic would add up.
  for (int i = 0; i < count * lanes; i += lanes) {
    const Ints pixels = hn::Load(ints, taps.pixels + i);
    hn::Store(hn::GatherOffset(ints, reinterpret_cast<const int32_t*>(pairs), hn::Add(pixels, pixels)), ints,
              taps.pixels + i);
  }
  for (int i = 0; i < count * lanes; ++i) samples[i] = bilinear(taps.pixels[i], taps.across[i], taps.down[i]);
}

/// The AreaSpans of a window, padded to one length with weights of 0, so that no branch is mispredicted.
class AreaWeights {
 public:
  explicit AreaWeights(int side) {
    for (int pixel = 0; pixel < patchSide; ++pixel) {
      spans_[pixel] = AreaSpan(side, pixel);
      count_ = std::max(count_, spans_[pixel].count);
    }
    weights_.resize(static_cast<size_t>(patchSide) * count_);
    for (int pixel = 0; pixel < patchSide; ++pixel) {
      const AreaSpan& span = spans_[pixel];
      firsts_[pixel] = std::min(span.first, side - count_);
      for (int i = 0; i < span.count; ++i)
        weights_[(span.first - firsts_[pixel] + i) * patchSide + pixel] = span.weightOf(i);
    }
  }

  const AreaSpan& span(int pixel) const { return spans_[pixel]; }

  /// `weightedRow` for each pixel, on vectors that lie `pitch` apart in both `values` and `sums`.
  HWY_INLINE void sum(const float* values, ptrdiff_t pitch, float* sums) const {
    for (int pixel = 0; pixel < patchSide; pixel += 3) {
      const auto add = [&](Floats& sum, int own, int i) HWY_ATTR {
        sum = hn::Add(sum, hn::Mul(hn::LoadU(floats, values + (firsts_[own] + ptrdiff_t{i}) * pitch),
                                   hn::Set(floats, weights_[i * patchSide + own])));
      };
      // Three at a time, since each addition waits for the last.
      Floats first = hn::Zero(floats);
      Floats second = first;
      Floats third = first;
      for (int i = 0; i < count_; ++i) {
        add(first, pixel, i);
        add(second, pixel + 1, i);
        add(third, pixel + 2, i);
      }
      hn::StoreU(first, floats, sums + pixel * pitch);
      hn::StoreU(second, floats, sums + (pixel + 1) * pitch);
      hn::StoreU(third, floats, sums + (pixel + 2) * pitch);
    }
  }

 private:
  std::array<AreaSpan, patchSide> spans_;
  std::array<int, patchSide> firsts_{};
  int count_ = 0;
  std::vector<float> weights_;
};

constexpr int sumsPitch = roundUp(patchSide, maxLanes);

/// Each row of the window, shrunk to the patch's width.
HWY_NOINLINE std::vector<float> shrunkRows(const TurnedWindow& window, const uint8_t* pairs,
                                           const AreaWeights& weights) {
  const int lanes = hn::Lanes(floats);
  const int side = window.side();
  const auto place = window.suitsFixedPoint() ? placeInFixedPoint : placeInReals;
  const auto samples = std::make_unique_for_overwrite<float[]>(static_cast<size_t>(side) * lanes);
  std::vector<float> shrunk(roundUp<size_t>(side, lanes) * sumsPitch);
  TurnedWindow::Vector start = window.firstRow();
  for (int top = 0; top < side; top += lanes) {
    RowStarts rows;
    for (int i = 0; i < lanes; ++i, start = window.rowAfter(start)) {
      rows.x[i] = start.x;
      rows.y[i] = start.y;
    }
    for (int first = 0; first < side; first += Taps::columns) {
      const int count = std::min(Taps::columns, side - first);
      Taps taps;
      place(window, rows, first, count, taps);
      sampleTaps(pairs, taps, count, &samples[first * lanes]);
    }
    float sums[patchSide * maxLanes];
    weights.sum(samples.get(), lanes, sums);
    for (int x = 0; x < patchSide; ++x) {
      for (int i = 0; i < lanes; ++i) shrunk[(top + i) * sumsPitch + x] = sums[x * lanes + i];
    }
  }
  return shrunk;
}

void samplePatch(const TurnedWindow& window, const uint8_t* pairs, SurfPatch& patch) {
  const int side = window.side();
  const AreaWeights weights(side);
  const std::vector<float> rows = shrunkRows(window, pairs, weights);
  if (side < patchSide || side % patchSide == 0) {
    for (int i = 0; i < patchSide * patchSide; ++i) {
      const AreaSpan& span = weights.span(i / patchSide);
      patch[i] = patchPixel(side, span,
                            [&](int row) { return rows[(span.first + row) * sumsPitch + i % patchSide]; });
    }
    return;
  }
  float sums[patchSide * sumsPitch];
  for (size_t x = 0; x < patchSide; x += hn::Lanes(floats)) weights.sum(&rows[x], sumsPitch, sums + x);
  for (int y = 0; y < patchSide; ++y) {
    for (int x = 0; x < patchSide; ++x) patch[y * patchSide + x] = nearestInt(sums[y * sumsPitch + x]);
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(samplePatch);

// The last row is paired with itself, and the last pixel's quad reaches two bytes further.
PatchSampler::PatchSampler(const Raster& grey) : pairs_(2 * grey.size.area() + 2) {
  const auto [width, height] = grey.size;
  for (int y = 0; y < height; ++y) {
    const uint8_t* upper = grey.row(y);
    const uint8_t* lower = grey.row(std::min(y + 1, height - 1));
    uint8_t* pairs = pairs_.data() + size_t{2} * y * width;
    for (ptrdiff_t x = 0; x < width; ++x) {
      pairs[2 * x] = upper[x];
      pairs[2 * x + 1] = lower[x];
    }
  }
}

SurfPatch PatchSampler::patchOf(const TurnedWindow& window) const {
  SurfPatch patch;
  HWY_DYNAMIC_DISPATCH(samplePatch)(window, pairs_.data(), patch);
  return patch;
}

}  // namespace cascade
#endif
