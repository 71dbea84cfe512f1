#pragma once

// Three ways to loop over FilterWeights, which all give the same bits.

#include "features/filter/filter_arithmetic.hpp"
#include "gpu/cuda_support.cuh"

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

/// The samples that one load brings.
template <class Sample>
struct alignas(sizeof(Sample) == 1 ? 8 : 16) SampleRun {
  static constexpr int count = sizeof(Sample) == 1 ? 8 : 4;
  Sample samples[count];
};

inline constexpr int stripRows = 8;

/// Passed by value, so that the weights are constants of the launch.
struct SmallWeights {
  float values[9];
  int symmetry;
  float delta;
};

/// A 3×3 filter about its centre, for rows of whole, aligned runs. A thread goes down a strip one run wide,
/// with the last three rows in registers.
template <class Sample, int channels, bool separable>
__global__ void __launch_bounds__(filterThreads) filterStrips(FilterJob job, SmallWeights small) {
  using Run = SampleRun<Sample>;
  const FilterWeights weights{small.values, {3, 3}, separable, small.symmetry, small.delta};
  const uint32_t runs = job.result.size.width * channels / Run::count;
  const uint32_t strip = blockIdx.x * filterThreads + threadIdx.x;
  const int first = strip % runs * Run::count;
  const int top = strip / runs * stripRows;
  if (top >= job.result.size.height) return;
  job.source.channels = channels;
  int rim[2 * channels];
  for (int i = 0; i < 2 * channels; ++i)
    rim[i] = job.sourceColumn(first + i + (i < channels ? 0 : Run::count));

  float rows[stripRows + 2][Run::count + 2 * channels];
#pragma unroll
  for (int y = 0; y < stripRows + 2; ++y) {
    const int from = job.sourceRow(top + y);
    const Sample* source = job.source.row<Sample>(from < 0 ? 0 : from);
    const Run run = from < 0 ? Run{} : *reinterpret_cast<const Run*>(source + first);
    for (int i = 0; i < Run::count; ++i) rows[y][channels + i] = run.samples[i];
    for (int i = 0; i < 2 * channels; ++i)
      rows[y][i + (i < channels ? 0 : Run::count)] = from < 0 || rim[i] < 0 ? 0 : source[rim[i]];
    for (int i = 0; separable && i < Run::count; ++i)
      rows[y][i] = weights.alongRow([&](int x) { return rows[y][i + x * channels]; });
    if (y < 2 || top + y - 2 >= job.result.size.height) continue;
    Run result;
#pragma unroll
    for (int i = 0; i < Run::count; ++i) {
      result.samples[i] = saturated<Sample>(
          separable ? weights.downColumn([&](int row) { return rows[y - 2 + row][i]; })
                    : weights.whole([&](int x, int row) { return rows[y - 2 + row][i + x * channels]; }));
    }
    *reinterpret_cast<Run*>(job.result.row<Sample>(top + y - 2) + first) = result;
  }
}

}  // namespace cascade
