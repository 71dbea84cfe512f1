#pragma once

// The steps that a network is made of. A task names its arrays, which are in an engine's memory, and fixes
// the order of every sum. So each device may divide the work as it likes, and still gives the same bits.
//
// All tasks but Product work element by element: `run<width>(row, column)` gives `width` neighbours in a row,
// where `width` divides the task's `granule` and that divides its `columns`.

#include <cmath>

#include "features/base/geometry.hpp"
#include "features/base/repeatable_math.hpp"
#include "features/network/network.hpp"

namespace cascade {

/// out = max(least, scale · left · right + addedScale · added), summed in order with fused multiply-adds.
/// The left matrix is gathered, so a convolution and its gradient need no copy of their input.
struct Product {
  int rows = 0;
  int columns = 0;  ///< a multiple of `channelGranule`
  int depth = 0;
  const float* left = nullptr;  ///< element (row, k) is at rowOffsets[row] + depthOffsets[k]
  const int* rowOffsets = nullptr;
  const int* depthOffsets = nullptr;
  const float* right = nullptr;
  float* out = nullptr;
  const float* added = nullptr;  ///< may be null
  int addedPitch = 0;            ///< 0 adds one row to all
  float scale = 1;
  float addedScale = 1;
  float least = -INFINITY;
  float* columnSums = nullptr;     ///< if given, takes those of `right`
  bool rowsAreNeighbours = false;  ///< in `left`'s memory; only speed depends on it
};

struct Transpose {
  static constexpr int granule = 1;
  int rows = 0;  ///< of `out`
  int columns = 0;
  const float* in = nullptr;
  float* out = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    out[row * columns + column] = in[column * rows + row];
  }
};

/// For each of `rows` matrices, a row of its columns' sums, and then a row of their sums of squares.
struct ColumnMoments {
  static constexpr int granule = channelGranule;
  int rows = 0;
  int columns = 0;
  int height = 0;  ///< of a matrix
  const float* in = nullptr;
  float* out = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    float sums[width] = {};
    float squares[width] = {};
    const float* first = in + static_cast<ptrdiff_t>(row) * height * columns + column;
    for (int y = 0; y < height; ++y) {
      for (int i = 0; i < width; ++i) {
        const float value = first[y * columns + i];
        sums[i] += value;
        squares[i] += value * value;
      }
    }
    for (int i = 0; i < width; ++i) out[2 * row * columns + column + i] = sums[i];
    for (int i = 0; i < width; ++i) out[(2 * row + 1) * columns + column + i] = squares[i];
  }
};

}  // namespace cascade
