#include "features/cascade/window_gather.hpp"

#include <span>

#include "features/base/processor.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/cascade/window_gather.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "features/cascade/lane_blocks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

template <class Entry>
HWY_INLINE void copyPieces(const Entry* table, const int32_t* starts,
                           std::span<const WindowGather::Piece> pieces, Entry* gathered) {
  constexpr int count = blockBytes / sizeof(Entry);
#if HWY_TARGET == HWY_SCALAR
  constexpr int lanes = sizeof(uint32_t) / sizeof(Entry);
  for (const auto [from, to] : pieces) {
    for (int i = 0; i < count * lanes; ++i) gathered[to + i] = table[starts[i % lanes] + from + i / lanes];
  }
#else
  using Entries = hn::CappedTag<Entry, maxLanes * sizeof(uint32_t) / sizeof(Entry)>;
  const Entries d;
  for (const auto [from, to] : pieces) {
    // Each block is a square of windows and entries, which perfect shuffles transpose.
    hn::Vec<Entries> rows[count];
    for (int i = 0; i < count; ++i) rows[i] = loadBlocks<count>(d, table + from, starts + i);
    for (int round = 1; round < count; round *= 2) {
      hn::Vec<Entries> mixed[count];
      for (int i = 0; i < count / 2; ++i) {
        mixed[2 * i] = hn::InterleaveLower(d, rows[i], rows[i + count / 2]);
        mixed[2 * i + 1] = hn::InterleaveUpper(d, rows[i], rows[i + count / 2]);
      }
      for (int i = 0; i < count; ++i) rows[i] = mixed[i];
    }
    for (int i = 0; i < count; ++i) hn::Store(rows[i], d, gathered + to + i * hn::MaxLanes(d));
  }
#endif
}

void copyWindows(const void* table, bool isNarrow, const int32_t* starts,
                 std::span<const WindowGather::Piece> pieces, void* gathered) {
  isNarrow
      ? copyPieces(static_cast<const uint16_t*>(table), starts, pieces, static_cast<uint16_t*>(gathered))
      : copyPieces(static_cast<const uint32_t*>(table), starts, pieces, static_cast<uint32_t*>(gathered));
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(copyWindows);

void WindowGather::start(const IntegralBand& band, TableForm form, Size window, int lanes) {
  isNarrow_ = form.isNarrow;
  pitch_ = window.width + 1;
  layout_ = rowLayout(pitch_, {.tilted = form.planes.tilted}, lanes);
  const auto entriesEach = static_cast<int>(16 / form.entryBytes());
  pieces_.clear();
  // A run's last piece may be too long. The next run then writes over what it spills.
  const auto addRun = [&](ptrdiff_t from, ptrdiff_t to, int count) {
    for (int i = 0; i < count; i += entriesEach)
      pieces_.push_back({static_cast<int32_t>(from + i), static_cast<int32_t>(to) + i * lanes});
  };
  const int firstRun = form.isDealt ? dealtColumn(1, pitch_) : pitch_;
  for (int y = 0; y <= window.height; ++y) {
    for (int plane = 0; plane < (form.planes.tilted ? 2 : 1); ++plane) {
      const ptrdiff_t from = band.layout().at(0, y) + ptrdiff_t{plane} * band.layout().tilted;
      const ptrdiff_t to = layout_.at(plane * pitch_, y);
      addRun(from, to, firstRun);
      addRun(from + dealtColumn(1, band.pitch()), to + layout_.at(firstRun, 0), pitch_ - firstRun);
    }
  }
  bytes_ = layout_.at(entriesEach, window.height + 1) * form.entryBytes();
}

const void* WindowGather::copy(const void* table, const int32_t* starts) {
  gathered_.reserve(bytes_);
  HWY_DYNAMIC_DISPATCH(copyWindows)(table, isNarrow_, starts, pieces_, gathered_.data());
  return gathered_.data();
}

}  // namespace cascade
#endif
