#pragma once

#include "features/network/matrix_tasks.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

inline constexpr int threadsOfElements = 128;
/// Its sums are long and few, so it gets a thread for each.
template <class Elementwise>
inline constexpr int widthOnGpu =
    Elementwise::granule < 4 || std::is_same_v<Elementwise, ColumnMoments> ? 1 : 4;

/// A row of blocks for each task.
template <class Elementwise>
__global__ void __launch_bounds__(threadsOfElements) runElements(const Elementwise* tasks) {
  constexpr int width = widthOnGpu<Elementwise>;
  const Elementwise task = tasks[blockIdx.y];
  const int perRow = task.columns / width;
  const int item = static_cast<int>(blockIdx.x * threadsOfElements + threadIdx.x);
  if (item < task.rows * perRow) task.template run<width>(item / perRow, item % perRow * width);
}

/// A block's part of a product. Each thread sums `each` × `each` elements, through slices of `depth` terms.
template <int tileRows, int tileColumns, int sliceDepth, int perThread>
struct TileShape {
  static constexpr int rows = tileRows, columns = tileColumns, depth = sliceDepth, each = perThread;
  static constexpr int threads = rows * columns / (each * each);
};
using LargeTile = TileShape<64, 32, 16, 4>;
using SmallTile = TileShape<32, 16, 64, 2>;

struct ProductTile {
  int task, firstRow, firstColumn;
};

template <int count>
struct alignas(count * sizeof(float)) Floats {
  float at[count];
};

/// No sum is split among threads, so each has the order that it has on the CPU. While a slice is multiplied
/// in shared memory, the next is on its way into registers, and the offset of the one after that.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads)
    multiplyTiles(const Product* tasks, const ProductTile* tiles) {
  constexpr int each = Shape::each;
  constexpr int rowsAtOnce = Shape::threads / Shape::depth;
  constexpr int leftLoads = Shape::rows / rowsAtOnce;
  constexpr int quadsPerRow = Shape::columns / 4;
  constexpr int rightLoads = Shape::depth * quadsPerRow / Shape::threads;
  __shared__ __align__(16) float lefts[2][Shape::depth][Shape::rows + each];
  __shared__ __align__(16) float rights[2][Shape::depth][Shape::columns];

  const ProductTile tile = tiles[blockIdx.x];
  const Product& task = tasks[tile.task];
  const int rows = task.rows, columns = task.columns, depth = task.depth;
  const float* __restrict__ left = task.left;
  const float* __restrict__ right = task.right + tile.firstColumn;
  const int* __restrict__ depthOffsets = task.depthOffsets;
  const int thread = static_cast<int>(threadIdx.x);

  // Neighbouring threads load neighbours in memory.
  const int loadedTerm = task.rowsAreNeighbours ? thread / rowsAtOnce : thread % Shape::depth;
  const int loadedRow = task.rowsAreNeighbours ? thread % rowsAtOnce : thread / Shape::depth;
  int rowOffsets[leftLoads];
#pragma unroll
  for (int i = 0; i < leftLoads; ++i)
    rowOffsets[i] = task.rowOffsets[min(tile.firstRow + loadedRow + i * rowsAtOnce, rows - 1)];

  float nextLefts[leftLoads];
  float4 nextRights[rightLoads];
  int termOffset = depthOffsets[min(loadedTerm, depth - 1)];
  const auto load = [&](int first) {
    const bool hasTerm = first + loadedTerm < depth;
#pragma unroll
    for (int i = 0; i < leftLoads; ++i)
      nextLefts[i] = hasTerm ? __ldg(left + (rowOffsets[i] + termOffset)) : 0;
    termOffset = __ldg(depthOffsets + min(first + Shape::depth + loadedTerm, depth - 1));
#pragma unroll
    for (int i = 0; i < rightLoads; ++i) {
      const int quad = thread + i * Shape::threads;
      const int term = first + quad / quadsPerRow, column = quad % quadsPerRow * 4;
      nextRights[i] = term < depth && tile.firstColumn + column < columns
                          ? __ldg(reinterpret_cast<const float4*>(right + (term * columns + column)))
                          : float4{};
    }
  };

  const int ownRow = thread / (Shape::columns / each) * each;
  const int ownColumn = thread % (Shape::columns / each) * each;
  const bool sumsColumn = task.columnSums != nullptr && tile.firstRow == 0 && thread < Shape::columns;
  float sums[each][each] = {};
  float columnSum = 0;
  load(0);
  for (int first = 0, buffer = 0; first < depth; first += Shape::depth, buffer ^= 1) {
#pragma unroll
    for (int i = 0; i < leftLoads; ++i) lefts[buffer][loadedTerm][loadedRow + i * rowsAtOnce] = nextLefts[i];
#pragma unroll
    for (int i = 0; i < rightLoads; ++i)
      reinterpret_cast<float4*>(rights[buffer])[thread + i * Shape::threads] = nextRights[i];
    __syncthreads();
    if (first + Shape::depth < depth) load(first + Shape::depth);
#pragma unroll
    for (int k = 0; k < Shape::depth; ++k) {
      const auto a = reinterpret_cast<const Floats<each>&>(lefts[buffer][k][ownRow]);
      const auto b = reinterpret_cast<const Floats<each>&>(rights[buffer][k][ownColumn]);
#pragma unroll
      for (int y = 0; y < each; ++y) {
#pragma unroll
        for (int x = 0; x < each; ++x) sums[y][x] = fmaf(a.at[y], b.at[x], sums[y][x]);
      }
    }
    if (sumsColumn) {
#pragma unroll
      for (int k = 0; k < Shape::depth; ++k) columnSum += rights[buffer][k][thread];
    }
  }

  if (sumsColumn && tile.firstColumn + thread < columns)
    task.columnSums[tile.firstColumn + thread] = columnSum;
  const int column = tile.firstColumn + ownColumn;
  const Product ending = task;
#pragma unroll
  for (int y = 0; y < each; ++y) {
    const int row = tile.firstRow + ownRow + y;
    if (row >= rows || column >= columns) return;
    Floats<each> values;
#pragma unroll
    for (int x = 0; x < each; ++x) {
      float value = ending.scale * sums[y][x];
      if (ending.added != nullptr)
        value += ending.addedScale * ending.added[row * ending.addedPitch + column + x];
      values.at[x] = value > ending.least ? value : ending.least;
    }
    reinterpret_cast<Floats<each>&>(ending.out[row * columns + column]) = values;
  }
}

}  // namespace cascade
