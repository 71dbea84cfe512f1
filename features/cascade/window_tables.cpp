#include "features/cascade/window_tables.hpp"

#include <algorithm>

namespace cascade {
namespace {

/// Running sums along each row, in every lane.
template <bool squared>
void sumAlongRows(const uint8_t* __restrict pixels, Size size, uint32_t* __restrict table,
                  IntegralLayout layout) {
  for (int y = 1; y <= size.height; ++y, pixels += size.width * ptrdiff_t{maxLanes}) {
    uint32_t* row = table + layout.at(0, y);
    for (int i = 0; i < size.width * maxLanes; ++i)
      row[i + maxLanes] = row[i] + static_cast<uint16_t>(squared ? pixels[i] * pixels[i] : pixels[i]);
  }
}

void sumDownColumns(Size size, uint32_t* table, IntegralLayout layout) {
  for (int y = 2; y <= size.height; ++y) {
    const uint32_t* __restrict above = table + layout.at(1, y - 1);
    uint32_t* __restrict row = table + layout.at(1, y);
    for (int i = 0; i < size.width * maxLanes; ++i) row[i] += above[i];
  }
}

}  // namespace

WindowTables::WindowTables(Size window, IntegralPlanes planes)
    : window_(window),
      layout_(rowLayout(window.width + 1, planes, maxLanes)),
      pixels_(window.area() * maxLanes),
      entries_(layout_.at(0, window.height + 1)) {}

void WindowTables::load(const Windows& windows) {
  uint8_t* __restrict pixels = pixels_.data();
  for (size_t lane = 0, area = window_.area(); lane < maxLanes; lane += 4) {
    const uint8_t* four[] = {windows[lane], windows[lane + 1], windows[lane + 2], windows[lane + 3]};
    for (size_t i = 0; i < area; ++i) {
      for (size_t k = 0; k < 4; ++k) pixels[i * maxLanes + lane + k] = four[k][i];
    }
  }
  uint32_t* table = entries_.data();
  sumAlongRows<false>(pixels, window_, table, layout_);
  for (int lane = 0; lane < maxLanes && layout_.tilted != 0; ++lane) {
    const DiagonalSweeps sweeps{table + lane, layout_, window_};
    for (int d = 0; d < sweeps.diagonalCount(); ++d) sweeps.risingDiagonal(d);
    for (int d = 0; d < sweeps.diagonalCount(); ++d) sweeps.fallingDiagonal(d);
  }
  sumDownColumns(window_, table, layout_);
  if (layout_.squares == 0) return;
  sumAlongRows<true>(pixels, window_, table + layout_.squares, layout_);
  sumDownColumns(window_, table + layout_.squares, layout_);
}

void WindowTables::load(std::span<const uint8_t> pixels, size_t first) {
  Windows windows;
  const size_t area = window_.area();
  for (const uint8_t*& window : windows) window = &pixels[std::min(first++ * area, pixels.size() - area)];
  load(windows);
}

}  // namespace cascade
