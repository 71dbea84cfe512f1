#pragma once

#include "features/cascade/integral.hpp"

namespace cascade {

inline constexpr int lbpCodeCount = 256;

/// A multi-block local binary pattern: a grid of 3×3 cells, given by the top-left cell.
struct LbpFeature {
  Rect cell;
};

/// An LBP feature with its position and cell size as offsets into an integral image.
struct LbpTaps {
  int origin = 0;
  int cellWidth = 0;
  int cellHeight = 0;

  HOST_DEVICE int corner(int column, int row) const { return origin + column * cellWidth + row * cellHeight; }
  HOST_DEVICE BoxCorners cell(int column, int row) const {
    return {corner(column, row), corner(column + 1, row), corner(column, row + 1),
            corner(column + 1, row + 1)};
  }
};

HOST_DEVICE LbpTaps lbpTaps(const LbpFeature& feature, IntegralLayout layout) {
  const Rect& cell = feature.cell;
  return {cell.x * layout.x + cell.y * layout.y, cell.width * layout.x, cell.height * layout.y};
}

/// One bit for each outer cell that is at least as bright as the centre, clockwise from the top left.
template <class Taps, class Table>
HOST_DEVICE int lbpCode(const Taps& taps, Table table) {
  const auto sum = [&](int column, int row) {
    return static_cast<int32_t>(boxSum(table, taps.cell(column, row)));
  };
  const int32_t centre = sum(1, 1);
  const auto bit = [&](int column, int row, int value) { return sum(column, row) >= centre ? value : 0; };
  return bit(0, 0, 128) | bit(1, 0, 64) | bit(2, 0, 32) | bit(2, 1, 16) | bit(2, 2, 8) | bit(1, 2, 4) |
         bit(0, 2, 2) | bit(0, 1, 1);
}

struct CodeSet {
  static constexpr int wordCount = lbpCodeCount / 32;
  uint32_t words[wordCount] = {};

  HOST_DEVICE bool contains(int code) const { return ((words[code >> 5] >> (code & 31)) & 1U) != 0; }
  void insert(int code) { words[code >> 5] |= 1U << (code & 31); }
  bool operator==(const CodeSet&) const = default;
};

}  // namespace cascade
