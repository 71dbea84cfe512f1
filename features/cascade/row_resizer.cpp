#include "features/cascade/row_resizer.hpp"

#include <span>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/cascade/row_resizer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "features/cascade/lane_blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

using Shorts = hn::CappedTag<int16_t, 2 * maxLanes>;
constexpr int shortCount = hn::MaxLanes(Shorts());

/// Blended values are stored less this, since the instruction that multiplies pairs takes them as signed.
constexpr int bias = 32768;

/// Writes `scale` · the upper row + `weight` · (the lower − the upper) + `shift`, in 16 bits.
HWY_INLINE void blendTwo(const uint8_t* upper, const uint8_t* lower, int width, int scale, int weight,
                         int shift, int16_t* target) {
  if (width < shortCount) {
    for (int x = 0; x < width; ++x)
      target[x] = static_cast<int16_t>(upper[x] * scale + (lower[x] - upper[x]) * weight + shift);
    return;
  }
  const Shorts d;
  const auto term = [&](const uint8_t* pixels, int factor) HWY_ATTR {
    return hn::Mul(hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint8_t, Shorts>(), pixels)),
                   hn::Set(d, static_cast<int16_t>(factor)));
  };
  const auto blendAt = [&](int x) HWY_ATTR {
    const auto both = hn::Add(term(upper + x, scale - weight), term(lower + x, weight));
    hn::StoreU(hn::Add(both, hn::Set(d, static_cast<int16_t>(shift))), d, target + x);
  };
  for (int x = 0; x < width - shortCount; x += shortCount) blendAt(x);
  blendAt(width - shortCount);
}

void widenRow(const uint8_t* row, int width, uint16_t* pixels) {
  blendTwo(row, row, width, 1, 0, 0, reinterpret_cast<int16_t*>(pixels));
}

#if HWY_TARGET == HWY_SCALAR
template <bool areClose>
void blendColumns(const int16_t* blended, const RowResizer::Columns& columns, uint16_t* pixels) {
  for (int x = 0; x < columns.width; ++x) {
    const int16_t* pair =
        blended + (areClose ? columns.starts[x / 4] + columns.places[x] % 256 / 2 : columns.places[x] / 2);
    pixels[x] = roundBlended(blend(pair[0] + bias, pair[1] + bias, columns.weights[x] >> 16));
  }
}
#else
template <bool areClose>
HWY_INLINE void blendColumns(const int16_t* blended, const RowResizer::Columns& columns, uint16_t* pixels) {
  const Shorts d;
  const hn::RepartitionToWide<Shorts> ints;
  const int32_t* starts = columns.starts.data();
  const int32_t* places = columns.places.data();
  const int32_t* weights = columns.weights.data();
  // Each lane's high half becomes a pixel.
  const auto blendFrom = [&](size_t x) HWY_ATTR {
    const auto where = hn::LoadU(ints, places + x);
    const auto pairs = areClose ? hn::TableLookupBytes(loadBlocks(d, blended, starts + x / 4), where)
                                : hn::GatherOffset(ints, reinterpret_cast<const int32_t*>(blended), where);
    auto rest = hn::Zero(ints);
    const auto sums = hn::ReorderWidenMulAccumulate(
        ints, hn::BitCast(d, pairs), hn::BitCast(d, hn::LoadU(ints, weights + x)), hn::Zero(ints), rest);
    return hn::BitCast(d, hn::Add(hn::RearrangeToOddPlusEven(sums, rest), hn::Set(ints, 256 * bias + 32768)));
  };
  for (size_t x = 0, width = columns.width; x < width; x += shortCount) {
    hn::StoreU(hn::ConcatOdd(d, blendFrom(x + shortCount / 2), blendFrom(x)), d,
               reinterpret_cast<int16_t*>(pixels + x));
  }
}
#endif

/// Here, since rounding is a library call in code for the oldest processors.
void listTaps(int sourceLength, int length, std::span<ResizeTap> taps) {
  const double step = resizeStep(sourceLength, length);
  for (int i = 0; ResizeTap& tap : taps) tap = resizeTap(i++, step, sourceLength);
}

void resizeDown(ImageView source, ResizeTap rows, int16_t* blended) {
  blendTwo(source.row(rows.first), source.row(rows.second()), source.size.width, 256, rows.weight, -bias,
           blended);
}

void resizeAcross(const int16_t* blended, const RowResizer::Columns& columns, uint16_t* pixels) {
  columns.areClose ? blendColumns<true>(blended, columns, pixels)
                   : blendColumns<false>(blended, columns, pixels);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(widenRow);
HWY_EXPORT(listTaps);
HWY_EXPORT(resizeDown);
HWY_EXPORT(resizeAcross);

void RowResizer::start(ImageView source, Size level) {
  source_ = source;
  keepsSize_ = level == source.size;
  pixels_.resize(level.width + padding);
  for (std::vector<int16_t>& row : blended_) row.resize(source.size.width + 8);
  nextRow_ = -1;
  if (keepsSize_) return;

  const int count = roundUp(level.width, 2 * maxLanes);
  auto& [width, areClose, starts, places, weights] = columns_;
  width = level.width;
  starts.resize(count / 4);
  places.resize(count);
  weights.resize(count);
  taps_.resize(count);
  HWY_DYNAMIC_DISPATCH(listTaps)(source.size.width, level.width, taps_);
  areClose = true;
  for (int x = 0; x < count; ++x) {
    const ResizeTap tap = taps_[x];
    if (x % 4 == 0) starts[x / 4] = tap.first;
    areClose &= tap.first + 1 - starts[x / 4] < 8;
    places[x] = 2 * tap.first;
    weights[x] = tap.weight << 16 | (256 - tap.weight);
  }
  for (int x = 0; areClose && x < count; ++x)
    places[x] = (places[x] - 2 * starts[x / 4]) * 0x01010101 + 0x03020100;
  taps_.resize(level.height + 1);
  HWY_DYNAMIC_DISPATCH(listTaps)(source.size.height, level.height, taps_);
}

const uint16_t* RowResizer::row(int y) {
  if (keepsSize_) {
    HWY_DYNAMIC_DISPATCH(widenRow)(source_.row(y), source_.size.width, pixels_.data());
    return pixels_.data();
  }
  // One row ahead, since loads that straddle two recent stores stall.
  for (int row = y == nextRow_ ? y + 1 : y; row <= y + 1; ++row) {
    HWY_DYNAMIC_DISPATCH(resizeDown)(source_, taps_[row], blended_[row % 2].data());
  }
  nextRow_ = y + 1;
  HWY_DYNAMIC_DISPATCH(resizeAcross)(blended_[y % 2].data(), columns_, pixels_.data());
  return pixels_.data();
}

}  // namespace cascade
#endif
