#pragma once

// Integral images, also called tables here. Entries are 32-bit and may wrap: a box's sum is right if it fits.

#include <cstdint>
#include <type_traits>

#include "features/base/geometry.hpp"

namespace cascade {

/// The largest window whose sum of squares fits 32 bits and whose Haar sums are exact in f32.
inline constexpr size_t maxWindowArea = 65536;

/// Which planes an integral image has beside the plain sums: sums of squares, and sums tilted by 45°.
struct IntegralPlanes {
  bool squares = false;
  bool tilted = false;

  HOST_DEVICE int count() const { return 1 + (squares ? 1 : 0) + (tilted ? 1 : 0); }
};

/// The strides of an integral image, in entries. An image, its transpose and a block of interleaved samples
/// differ only in these numbers, so one formula serves them all.
struct IntegralLayout {
  int x = 0;
  int y = 0;
  int squares = 0;  ///< from a sum to its sum of squares; 0 when there is no such table
  int tilted = 0;   ///< likewise

  HOST_DEVICE ptrdiff_t at(int column, int row) const {
    return static_cast<ptrdiff_t>(column) * x + static_cast<ptrdiff_t>(row) * y;
  }
  HOST_DEVICE IntegralLayout transposed() const { return {y, x, squares, tilted}; }
};

/// Each row holds its planes one after another, `pitch` entries each, with entries `step` apart.
HOST_DEVICE IntegralLayout rowLayout(int pitch, IntegralPlanes planes, int step = 1) {
  const int plane = pitch * step;
  return {step, plane * planes.count(), planes.squares ? plane : 0,
          planes.tilted ? plane * (planes.count() - 1) : 0};
}

/// Where a column lies in a "dealt" row of `pitch` entries, which is de-interleaved: even columns first, then
/// odd ones. Windows two pixels apart then start at consecutive entries, as vector loads need.
HOST_DEVICE int dealtColumn(int column, int pitch) { return column / 2 + column % 2 * divideUp(pitch, 2); }

/// Where the four corners of a box are, from the window's first table entry.
struct alignas(16) BoxCorners {
  int origin = 0;
  int alongWidth = 0;
  int alongHeight = 0;
  int opposite = 0;
};

HOST_DEVICE BoxCorners boxCorners(Rect box, bool tilted, IntegralLayout layout) {
  const int origin = box.x * layout.x + box.y * layout.y + (tilted ? layout.tilted : 0);
  const int width = box.width * (tilted ? layout.y + layout.x : layout.x);
  const int height = box.height * (tilted ? layout.y - layout.x : layout.y);
  return {origin, origin + width, origin + height, origin + width + height};
}

/// `table` is a pointer, or anything else that can be indexed.
template <class Table>
HOST_DEVICE uint32_t boxSum(Table table, BoxCorners box) {
  using Entry = std::remove_cvref_t<decltype(table[0])>;
  return static_cast<Entry>(table[box.origin] - table[box.alongWidth] - table[box.alongHeight] +
                            table[box.opposite]);
}

/// Whether entries of 16 bits give this box's sum.
inline bool hasNarrowSum(Rect box) { return box.width * box.height * UINT8_MAX <= UINT16_MAX; }

/// Makes the tilted table from the running sums along the rows. A sweep sums one diagonal. The sweeps of one
/// kind can run in parallel, and the rising ones must come first.
struct DiagonalSweeps {
  uint32_t* table = nullptr;
  IntegralLayout layout;
  Size size;

  HOST_DEVICE int diagonalCount() const { return size.width + size.height + 1; }

  /// The tilted table is a sum along rising diagonals less one along falling diagonals. Both start from 0
  /// at the border, unlike OpenCV's table, but what is constant along a diagonal cancels in every box.
  HOST_DEVICE void risingDiagonal(int diagonal) const {
    uint32_t sum = 0;
    for (int y = diagonal > size.width ? diagonal - size.width : 0; y <= size.height && y <= diagonal; ++y) {
      uint32_t* entry = table + layout.at(diagonal - y, y);
      sum += *entry;
      entry[layout.tilted] = sum;
    }
  }

  HOST_DEVICE void fallingDiagonal(int diagonal) const {
    const int shift = diagonal - size.height;
    uint32_t sum = 0;
    for (int y = shift < 1 ? 1 - shift : 0; y <= size.height && y + shift <= size.width; ++y) {
      uint32_t* entry = table + layout.at(y + shift, y);
      sum += entry[-layout.x];
      entry[layout.tilted] -= sum;
    }
  }
};

}  // namespace cascade
