#include "features/cascade/integral_band.hpp"

#include <bit>
#include <cstring>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/cascade/integral_band.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Each `addRow` writes a plane's entries from column 0 to `width`: those `above`, plus the sum of the pixels
// to their left. A row is dealt if it has `oddColumns`, which is where those start.
HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

#if HWY_TARGET == HWY_SCALAR
template <bool squared, bool dealt, class Entry>
void addRow(const uint16_t* pixels, int width, const Entry* above, Entry* current, int oddColumns) {
  uint32_t sum = 0;
  for (int x = 0; x <= width; ++x) {
    const int at = dealt ? dealtColumn(x, 2 * oddColumns) : x;
    current[at] = static_cast<Entry>(above[at] + sum);
    sum += squared ? pixels[x] * pixels[x] : pixels[x];
  }
}
#else
namespace hn = hwy::HWY_NAMESPACE;
/// A lane holds two neighbouring pixels, which halves the steps across the lanes.
using Pairs = hn::CappedTag<uint32_t, maxLanes>;
using Shorts = hn::RepartitionToNarrow<Pairs>;
using PairVector = hn::Vec<Pairs>;
constexpr int pairCount = hn::MaxLanes(Pairs());

/// Adds the lanes, or with `Parts` of Shorts each of their halves.
template <class Parts>
HWY_INLINE PairVector plus(PairVector one, PairVector other) {
  return hn::BitCast(Pairs(), hn::Add(hn::BitCast(Parts(), one), hn::BitCast(Parts(), other)));
}

/// For each lane the sum of those before it and `carry`, to which all are then added.
template <class Parts>
HWY_INLINE PairVector sumsBefore(PairVector values, PairVector& carry) {
  const Pairs d;
  const hn::RebindToSigned<Pairs> ints;
  // Shifts within 128-bit blocks are much cheaper than shuffles across them.
  constexpr int blockLanes = 4;
  PairVector sums = plus<Parts>(values, hn::ShiftLeftLanes<1>(d, values));
  sums = plus<Parts>(sums, hn::ShiftLeftLanes<2>(d, sums));
  const auto endOfBlock = hn::Or(hn::Iota(ints, 0), hn::Set(ints, blockLanes - 1));
  for (int shift = blockLanes; shift < pairCount; shift *= 2) {
    const auto from = hn::Sub(endOfBlock, hn::Set(ints, shift));
    const PairVector moved = hn::TableLookupLanes(sums, hn::IndicesFromVec(d, hn::Max(from, hn::Zero(ints))));
    sums = plus<Parts>(sums, hn::IfThenElseZero(hn::RebindMask(d, hn::Gt(from, hn::Zero(ints))), moved));
  }
  const auto before = hn::Sub(hn::BitCast(Parts(), plus<Parts>(sums, carry)), hn::BitCast(Parts(), values));
  carry = plus<Parts>(carry, hn::TableLookupLanes(sums, hn::IndicesFromVec(d, hn::Set(ints, pairCount - 1))));
  return hn::BitCast(d, before);
}

HWY_INLINE PairVector pairsAt(const uint16_t* pixels) {
  return hn::BitCast(Pairs(), hn::LoadU(Shorts(), pixels));
}

template <class Tag, class Entry>
HWY_INLINE void addAt(int at, Tag d, hn::Vec<Tag> sums, const Entry* above, Entry* current) {
  hn::StoreU(hn::Add(sums, hn::LoadU(d, above + at)), d, current + at);
}

template <bool squared, bool dealt>
HWY_INLINE void addRow(const uint16_t* pixels, int width, const uint32_t* above, uint32_t* current,
                       int oddColumns) {
  const Pairs d;
  PairVector carry = hn::Zero(d);
  for (int x = 0; x <= width; x += 2 * pairCount) {
    auto values = hn::LoadU(Shorts(), pixels + x);
    if (squared) values = hn::Mul(values, values);
    const PairVector first = hn::And(hn::BitCast(d, values), hn::Set(d, 0xffff));
    const PairVector even =
        sumsBefore<Pairs>(hn::Add(first, hn::ShiftRight<16>(hn::BitCast(d, values))), carry);
    const PairVector odd = hn::Add(even, first);
    if (dealt) {
      addAt(x / 2, d, even, above, current);
      addAt(x / 2 + oddColumns, d, odd, above, current);
    } else {
      HWY_ALIGN uint32_t both[2 * pairCount];
      hn::StoreInterleaved2(even, odd, d, both);
      for (int i = 0; i < 2 * pairCount; i += pairCount)
        addAt(x + i, d, hn::Load(d, both + i), above, current);
    }
  }
}

template <bool squared, bool dealt>
HWY_INLINE void addRow(const uint16_t* pixels, int width, const uint16_t* above, uint16_t* current,
                       int oddColumns) {
  const Shorts d;
  PairVector carry = hn::Zero(Pairs());
  // Both halves of a lane get the sum before the pair, and the high one its first pixel too.
  const auto sumsFrom = [&](int x) HWY_ATTR {
    const PairVector pairs = pairsAt(pixels + x);
    const PairVector before = sumsBefore<Shorts>(plus<Shorts>(pairs, hn::RotateRight<16>(pairs)), carry);
    return hn::BitCast(d, plus<Shorts>(before, hn::ShiftLeft<16>(pairs)));
  };
  for (int x = 0; x <= width; x += (dealt ? 4 : 2) * pairCount) {
    const auto sums = sumsFrom(x);
    if (dealt) {
      const auto next = sumsFrom(x + 2 * pairCount);
      addAt(x / 2, d, hn::ConcatEven(d, next, sums), above, current);
      addAt(x / 2 + oddColumns, d, hn::ConcatOdd(d, next, sums), above, current);
    } else {
      addAt(x, d, sums, above, current);
    }
  }
}
#endif

template <bool squared, class Entry>
HWY_INLINE void addEitherRow(const uint16_t* pixels, int width, const void* above, void* current,
                             int oddColumns) {
  const auto* from = static_cast<const Entry*>(above);
  auto* to = static_cast<Entry*>(current);
  oddColumns != 0 ? addRow<squared, true>(pixels, width, from, to, oddColumns)
                  : addRow<squared, false>(pixels, width, from, to, 0);
}

void addSums(const uint16_t* pixels, int width, const void* above, void* current, int oddColumns,
             bool isNarrow) {
  isNarrow ? addEitherRow<false, uint16_t>(pixels, width, above, current, oddColumns)
           : addEitherRow<false, uint32_t>(pixels, width, above, current, oddColumns);
}

void addSquares(const uint16_t* pixels, int width, const void* above, void* current, int oddColumns) {
  addEitherRow<true, uint32_t>(pixels, width, above, current, oddColumns);
}

void addDiagonals(const uint32_t* HWY_RESTRICT sums, ptrdiff_t width, uint32_t* HWY_RESTRICT rising,
                  uint32_t* HWY_RESTRICT falling, uint32_t* HWY_RESTRICT tilted, int oddColumns) {
  for (ptrdiff_t x = 0; x <= width; ++x) rising[x] += sums[x];
  for (ptrdiff_t x = 1; x <= width; ++x) falling[x] += sums[x - 1];
  if (oddColumns == 0) {
    for (ptrdiff_t x = 0; x <= width; ++x) tilted[x] = rising[x] - falling[x];
    return;
  }
  uint32_t* HWY_RESTRICT odd = tilted + oddColumns;
  for (ptrdiff_t i = 0; i <= width / 2; ++i) {
    tilted[i] = rising[2 * i] - falling[2 * i];
    odd[i] = rising[2 * i + 1] - falling[2 * i + 1];
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(addSums);
HWY_EXPORT(addSquares);
HWY_EXPORT(addDiagonals);

void IntegralBand::start(ImageView source, Size level, TableForm form, int windowRows) {
  resizer_.start(source, level);
  width_ = level.width;
  form_ = form;
  // Each row, or each half of a dealt one, has an odd number of cache lines, so a window uses all cache sets.
  const int lineEntries = static_cast<int>(64 / form.entryBytes()) * (form.isDealt ? 2 : 1);
  pitch_ = static_cast<int>(std::bit_ceil<unsigned>(std::max(level.width, 2 * lineEntries))) + lineEntries;
  layout_ = rowLayout(pitch_, form.planes);
  windowRows_ = windowRows;
  constexpr size_t bandBytes = 192 << 10;
  const auto fitting = static_cast<int>(bandBytes / (level.width * form.entryBytes() * form.planes.count()));
  height_ = std::min(std::max(fitting - windowRows, 2 * windowRows), level.height - windowRows + 1);
  table_.reserve((layout_.at(0, height_ + windowRows) + size_t{4} * maxLanes) * form.entryBytes());
  topRow_ = lastRow_ = -1;
  if (form.planes.tilted) {
    rowSums_.assign(size_t{2} * (pitch_ + maxLanes), 0);
    risingSums_.assign(level.width + level.height + 2, 0);
    fallingSums_ = risingSums_;
  }
}

const void* IntegralBand::rows(int first, int last) {
  const size_t rowBytes = layout_.y * form_.entryBytes();
  if (first > lastRow_) {
    // What lies above a box cancels in its sum, so a table can start at any row.
    std::memset(table_.data(), 0, rowBytes);
    std::ranges::fill(risingSums_, 0);
    std::ranges::fill(fallingSums_, 0);
    lastRow_ = first;
  } else {
    std::memmove(table_.data(), row(first), (lastRow_ - first + 1) * rowBytes);
  }
  topRow_ = first;
  while (lastRow_ < last + windowRows_) appendRow();
  return table_.data();
}

void IntegralBand::appendRow() {
  const uint16_t* pixels = resizer_.row(lastRow_);
  const std::byte* above = row(lastRow_);
  std::byte* current = row(++lastRow_);
  const int oddColumns = form_.isDealt ? dealtColumn(1, pitch_) : 0;
  HWY_DYNAMIC_DISPATCH(addSums)(pixels, width_, above, current, oddColumns, form_.isNarrow);
  if (const size_t squares = layout_.squares * sizeof(uint32_t); squares != 0)
    HWY_DYNAMIC_DISPATCH(addSquares)(pixels, width_, above + squares, current + squares, oddColumns);
  if (layout_.tilted == 0) return;
  uint32_t* sums = rowSums_.data() + pitch_;
  HWY_DYNAMIC_DISPATCH(addSums)(pixels, width_, rowSums_.data(), sums, 0, false);
  HWY_DYNAMIC_DISPATCH(addDiagonals)(sums, width_, risingSums_.data() + lastRow_,
                                     fallingSums_.data() + fallingSums_.size() - 2 - width_ - lastRow_,
                                     reinterpret_cast<uint32_t*>(current) + layout_.tilted, oddColumns);
}

}  // namespace cascade
#endif
