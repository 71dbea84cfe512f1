#include "features/cascade/integral_band.hpp"

#include <cstring>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/cascade/integral_band.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<int32_t, maxLanes>;
using IntVector = hn::Vec<Ints>;

/// Running sums across the lanes, continued from `carry`, which becomes the last of them in every lane.
HWY_INLINE IntVector runningSums(IntVector values, IntVector& carry) {
  const Ints d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
#if HWY_TARGET != HWY_SCALAR
  // Shifts within 128-bit blocks are much cheaper than shuffles across them.
  constexpr int blockLanes = 4;
  values = hn::Add(values, hn::ShiftLeftLanes<1>(d, values));
  values = hn::Add(values, hn::ShiftLeftLanes<2>(d, values));
  const IntVector endOfBlock = hn::Or(hn::Iota(d, 0), hn::Set(d, blockLanes - 1));
  for (int shift = blockLanes; shift < lanes; shift *= 2) {
    const IntVector from = hn::Sub(endOfBlock, hn::Set(d, shift));
    const IntVector moved = hn::TableLookupLanes(values, hn::IndicesFromVec(d, hn::Max(from, hn::Zero(d))));
    values = hn::Add(values, hn::IfThenZeroElse(hn::Lt(from, hn::Zero(d)), moved));
  }
#endif
  const IntVector sums = hn::Add(values, carry);
  carry = hn::Add(carry, hn::TableLookupLanes(values, hn::IndicesFromVec(d, hn::Set(d, lanes - 1))));
  return sums;
}

/// For each lane, entries `firstColumns[lane]` and the next of `blended`, in the low and the high half.
HWY_INLINE IntVector neighbourPairs(const uint16_t* blended, const int32_t* firstColumns) {
  const Ints d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  const IntVector columns = hn::LoadU(d, firstColumns);
  const int start = firstColumns[0];
  if (firstColumns[lanes - 1] - start >= 2 * lanes) {
    return hn::GatherOffset(d, reinterpret_cast<const int32_t*>(blended), hn::Add(columns, columns));
  }
  // Most pixels belong to levels of more than half size, where two shuffles replace the slow gather.
  const IntVector offsets = hn::Sub(columns, hn::Set(d, start));
  const auto pairs = hn::IndicesFromVec(d, hn::ShiftRight<1>(offsets));
  const IntVector even = hn::LoadU(d, reinterpret_cast<const int32_t*>(blended + start));
  const IntVector odd = hn::LoadU(d, reinterpret_cast<const int32_t*>(blended + start + 1));
  return hn::IfThenElse(hn::TestBit(offsets, hn::Set(d, 1)), hn::TableLookupLanes(odd, pairs),
                        hn::TableLookupLanes(even, pairs));
}

void resizeRow(IntegralBand::RowInputs& inputs, ResizeTap rows) {
  const uint16_t* blended = inputs.blended.data();
  const int32_t* firstColumns = inputs.firstColumns.data();
  const int32_t* weights = inputs.weights.data();
  int32_t* pixels = inputs.pixels.data();
  blendRows(inputs.source, rows, 0, inputs.source.size.width, inputs.blended.data());

  const Ints d;
  const hn::RebindToUnsigned<Ints> unsignedInts;
  for (int x = 0, width = inputs.width; x < width; x += static_cast<int>(hn::Lanes(d))) {
    const IntVector pair = neighbourPairs(blended, firstColumns + x);
    const IntVector first = hn::And(pair, hn::Set(d, 0xffff));
    const IntVector second = hn::BitCast(d, hn::ShiftRight<16>(hn::BitCast(unsignedInts, pair)));
    const IntVector both =
        hn::Add(hn::ShiftLeft<8>(first), hn::Mul(hn::Sub(second, first), hn::LoadU(d, weights + x)));
    hn::StoreU(hn::ShiftRight<16>(hn::Add(both, hn::Set(d, 32768))), d, pixels + x);
  }
}

template <bool squared>
HWY_INLINE void addRow(const int32_t* pixels, int width, const int32_t* above, int32_t* current) {
  const Ints d;
  IntVector carry = hn::Zero(d);
  for (int x = 0; x < width; x += static_cast<int>(hn::Lanes(d))) {
    const IntVector values = hn::LoadU(d, pixels + x);
    const IntVector sums = runningSums(squared ? hn::Mul(values, values) : values, carry);
    hn::StoreU(hn::Add(sums, hn::LoadU(d, above + x)), d, current + x);
  }
}

/// `above` and `current` point to column 1. Separate loops keep each chain of dependent steps short.
void integrateRow(IntegralBand::RowInputs& inputs, ResizeTap rows, const int32_t* above, int32_t* current,
                  int squaresPlane) {
  resizeRow(inputs, rows);
  addRow<false>(inputs.pixels.data(), inputs.width, above, current);
  if (squaresPlane != 0)
    addRow<true>(inputs.pixels.data(), inputs.width, above + squaresPlane, current + squaresPlane);
}

void dealRow(const uint32_t* HWY_RESTRICT plain, int pairs, uint32_t* HWY_RESTRICT even,
             uint32_t* HWY_RESTRICT odd) {
  for (ptrdiff_t i = 0; i < pairs; ++i) {
    even[i] = plain[2 * i];
    odd[i] = plain[2 * i + 1];
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(integrateRow);
HWY_EXPORT(dealRow);

void IntegralBand::start(ImageView source, Size level, IntegralPlanes planes, int windowRows,
                         BandOptions options) {
  const int paddedWidth = roundUp(level.width, maxLanes);
  inputs_.source = source;
  inputs_.width = level.width;
  inputs_.firstColumns.resize(paddedWidth);
  inputs_.weights.resize(paddedWidth);
  inputs_.pixels.resize(paddedWidth);
  inputs_.blended.resize(source.size.width + 2 * maxLanes + 1);
  const double stepX = resizeStep(source.size.width, level.width);
  for (int x = 0; x < paddedWidth; ++x) {
    const ResizeTap tap = resizeTap(x, stepX, source.size.width);
    inputs_.firstColumns[x] = tap.first;
    inputs_.weights[x] = tap.weight;
  }
  stepY_ = resizeStep(source.size.height, level.height);

  // An odd number of cache lines, so that the rows of a window spread over all cache sets.
  const int pitch = (roundUp(std::max(level.width, options.leastWidth), maxLanes) + maxLanes) | maxLanes;
  layout_ = rowLayout(pitch, planes);
  dealtPitch_ = options.dealt ? pitch : 0;
  windowRows_ = windowRows;
  capacityRows_ = std::min(level.height, 5 * windowRows) + 1;
  topRow_ = lastRow_ = options.firstRow;
  const size_t entries = layout_.at(0, capacityRows_ + 2) + size_t{3} * maxLanes;
  if (table_.size() < entries) table_.resize(entries);
  // Column 1, where vectors are stored, starts a cache line.
  origin_ = maxLanes - 1 - reinterpret_cast<uintptr_t>(table_.data()) / sizeof(uint32_t) % maxLanes;
  std::fill_n(row(topRow_), layout_.y, 0);
  std::fill_n(plainRow(topRow_), layout_.y, 0);
  if (planes.tilted) {
    risingSums_.assign(level.width + level.height + 1, 0);
    fallingSums_ = risingSums_;
  }
}

const uint32_t* IntegralBand::rowsFrom(int y) {
  while (lastRow_ < y + windowRows_) {
    if (lastRow_ - topRow_ + 1 == capacityRows_) {
      const int keptFrom = std::min(y, lastRow_);
      std::memmove(row(topRow_), row(keptFrom), layout_.at(0, lastRow_ - keptFrom + 1) * sizeof(uint32_t));
      topRow_ = keptFrom;
    }
    appendRow();
  }
  return row(y);
}

void IntegralBand::appendRow() {
  const ResizeTap rows = resizeTap(lastRow_, stepY_, inputs_.source.size.height);
  const uint32_t* above = plainRow(lastRow_);
  uint32_t* current = plainRow(++lastRow_);
  current[0] = current[layout_.squares] = 0;
  HWY_DYNAMIC_DISPATCH(integrateRow)
  (inputs_, rows, reinterpret_cast<const int32_t*>(above + 1), reinterpret_cast<int32_t*>(current + 1),
   layout_.squares);
  if (layout_.tilted != 0) appendTiltedRow(above, current);
  if (dealtPitch_ == 0) return;
  for (int plane = 0; plane < layout_.y; plane += dealtPitch_) {
    uint32_t* target = row(lastRow_) + plane;
    HWY_DYNAMIC_DISPATCH(dealRow)(current + plane, inputs_.width / 2 + 1, target,
                                  target + dealtColumn(1, dealtPitch_));
  }
}

void IntegralBand::appendTiltedRow(const uint32_t* above, uint32_t* current) {
  const int width = inputs_.width;
  uint32_t* rising = risingSums_.data() + lastRow_;
  uint32_t* falling = fallingSums_.data() + fallingSums_.size() - 1 - width - lastRow_;
  uint32_t* tilted = current + layout_.tilted;
  for (int x = 0; x <= width; ++x) rising[x] += current[x] - above[x];
  for (int x = 1; x <= width; ++x) falling[x] += current[x - 1] - above[x - 1];
  for (int x = 0; x <= width; ++x) tilted[x] = rising[x] - falling[x];
}

}  // namespace cascade
#endif
