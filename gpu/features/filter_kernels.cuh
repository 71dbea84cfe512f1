#pragma once

// GPU convolution with kernels of any size. Every way to loop over FilterWeights gives the same bits.

#include "features/filter/filter_arithmetic.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

inline constexpr int filterThreads = 256;
inline constexpr int filterTileWidth = 64;  ///< in samples

/// The part of the result that a thread block makes, and the part of the source that it needs.
struct FilterTile {
  int height = 0;
  Size source;

  HOST_DEVICE FilterTile(int rows, Size kernel, int channels)
      : height(rows), source{filterTileWidth + (kernel.width - 1) * channels, rows + kernel.height - 1} {}

  HOST_DEVICE size_t sharedBytes(bool separable) const {
    return sizeof(float) * source.height * (source.width + (separable ? filterTileWidth : 0));
  }
};

static __global__ void filterTiles(FilterJob job, FilterWeights weights, FilterTile tile) {
  extern __shared__ float samples[];
  constexpr int rowsAtOnce = filterThreads / filterTileWidth;
  const int left = blockIdx.x * filterTileWidth;
  const int top = blockIdx.y * tile.height;
  const int column = threadIdx.x % filterTileWidth;
  const int firstRow = threadIdx.x / filterTileWidth;
  const int pitch = tile.source.width;
  const int channels = job.source.channels;
  for (int x = column; x < pitch; x += filterTileWidth) {
    const int from = job.sourceColumn(left + x);
    for (int y = firstRow; y < tile.source.height; y += rowsAtOnce)
      samples[y * pitch + x] = job.load(from, job.sourceRow(top + y));
  }
  __syncthreads();
  float* rowSums = samples + tile.source.area() + column;
  if (weights.separable) {
    for (int y = firstRow; y < tile.source.height; y += rowsAtOnce)
      rowSums[y * filterTileWidth] =
          weights.alongRow([&](int x) { return samples[y * pitch + column + x * channels]; });
    __syncthreads();
  }
  if (left + column >= job.result.size.width * channels) return;
  for (int row = firstRow; row < tile.height && top + row < job.result.size.height; row += rowsAtOnce) {
    const float value =
        weights.separable
            ? weights.downColumn([&](int y) { return rowSums[(row + y) * filterTileWidth]; })
            : weights.whole([&](int x, int y) { return samples[(row + y) * pitch + column + x * channels]; });
    job.store(left + column, top + row, value);
  }
}

/// For kernels whose tile does not fit shared memory.
static __global__ void filterSamples(FilterJob job, FilterWeights weights) {
  const int column = blockIdx.x * filterThreads + threadIdx.x;
  if (column < job.result.size.width * job.result.channels)
    job.store(column, blockIdx.y, weights.resultAt(job, column, blockIdx.y));
}

}  // namespace cascade
