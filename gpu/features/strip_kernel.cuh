#pragma once

// GPU convolution with 3×3 kernels, which is bound by memory bandwidth and so is done in registers.

#include "features/filter/filter_arithmetic.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

inline constexpr int stripThreads = 128;
inline constexpr int stripRows = 8;

/// Passed by value, so that the weights are constants of the launch.
struct SmallWeights {
  float values[9];
  int symmetry;
  float delta;
};

/// FilterJob's `sourceRow` and `sourceColumn` without a division, for a filter that reaches one pixel past
/// the source.
class NearBorder {
 public:
  static bool servesFor(const FilterJob& job) {
    return std::min(job.left, job.top) >= -1 && job.source.size.holds({job.left + job.result.size.width + 1,
                                                                       job.top + job.result.size.height + 1});
  }

  explicit NearBorder(const FilterJob& job)
      : rows_(job.source.size.height, 1, job.top, job.border),
        columns_(job.source.size.width, job.source.channels, job.left, job.border) {}

  /// Both are negative for zeros.
  __device__ int sourceRow(int row) const { return rows_.sampleFor(row); }
  __device__ int sourceColumn(int column) const { return columns_.sampleFor(column); }

 private:
  struct Axis {
    Axis(int pixels, int channels, int firstPixel, Border border)
        : first(firstPixel * channels),
          length(pixels * channels),
          shiftBefore((borderPixel(-1, pixels, border) + 1) * channels),
          shiftAfter((borderPixel(pixels, pixels, border) - pixels) * channels),
          farthest(length + channels - 1) {}

    __device__ int sampleFor(int position) const {
      const int at = min(first + position, farthest);
      return at + (at < 0 ? shiftBefore : (at >= length ? shiftAfter : 0));
    }

    int first, length, shiftBefore, shiftAfter, farthest;
  };

  Axis rows_;
  Axis columns_;
};

/// Calls `work` with the weights, whose shape and symmetry are then constants to the compiler.
template <bool separable, class Work>
__device__ __forceinline__ void withWeights(const SmallWeights& small, Work work) {
  const auto weights = [&](int symmetry) {
    return FilterWeights{small.values, {3, 3}, separable, symmetry, small.delta};
  };
  if (!separable || small.symmetry == 0) return work(weights(0));
  small.symmetry > 0 ? work(weights(1)) : work(weights(-1));
}

/// The samples of one load or store.
template <class Sample, int count>
struct alignas(count * sizeof(Sample)) SampleRun {
  Sample samples[count];
};

/// Goes down a strip one run wide, from column `first` and row `top`. In the thread's registers a sample's
/// neighbours lie `span` away: that is the number of channels, or 1 for a run of one sample.
template <class Sample, class Result, int count, int span, bool separable>
__device__ __forceinline__ void filterStrip(const FilterJob& job, const NearBorder& border,
                                            const SmallWeights& small, int first, int top) {
  using Run = SampleRun<Sample, count>;
  if (top >= job.result.size.height) return;
  const int channels = job.source.channels;

  // All loads come first, so that they are in flight together.
  Run middles[stripRows + 2];
  Sample rims[stripRows + 2][2 * span];
  const auto load = [&](auto rowOf, bool mayBeZero) {
#pragma unroll
    for (int y = 0; y < stripRows + 2; ++y) {
      const int row = rowOf(top + y);
      const Sample* source = job.source.row<Sample>(row);
      middles[y] = {};
      if (!mayBeZero || row >= 0)
        middles[y] = *reinterpret_cast<const Run*>(source + border.sourceColumn(first + channels));
      for (int i = 0; i < 2 * span; ++i) {
        const int column = border.sourceColumn(first + i + (i < span ? 0 : count + 2 * (channels - span)));
        rims[y][i] = mayBeZero && (row | column) < 0 ? Sample() : source[column];
      }
    }
  };
  if (job.border != Border::zero && top > 0 && top + stripRows < job.result.size.height) {
    load([&](int row) { return job.top + row; }, false);
  } else {
    load([&](int row) { return border.sourceRow(row); }, true);
  }

  withWeights<separable>(small, [&](const FilterWeights& weights) {
    float rows[stripRows + 2][count + 2 * span];
    uint8_t* target = job.result.row(top) + first * sizeof(Result);
#pragma unroll
    for (int y = 0; y < stripRows + 2; ++y) {
      for (int i = 0; i < count; ++i) rows[y][span + i] = middles[y].samples[i];
      for (int i = 0; i < 2 * span; ++i) rows[y][i + (i < span ? 0 : count)] = rims[y][i];
      for (int i = 0; separable && i < count; ++i)
        rows[y][i] = weights.alongRow([&](int x) { return rows[y][i + x * span]; });
      if (y < 2) continue;
      SampleRun<Result, count> results;
      for (int i = 0; i < count; ++i) {
        results.samples[i] =
            saturated<Result>(separable ? weights.downColumn([&](int row) { return rows[y - 2 + row][i]; })
                                        : weights.whole<std::is_same_v<Sample, float>>([&](int x, int row) {
                                            return rows[y - 2 + row][i + x * span];
                                          }));
      }
      if (top + y - 2 >= job.result.size.height) return;
      *reinterpret_cast<SampleRun<Result, count>*>(target) = results;
      target += job.result.step;
    }
  });
}

/// A thread for each strip. A row is a whole number of runs.
template <class Sample, class Result, int count, int span, bool separable>
__global__ void __launch_bounds__(stripThreads)
    filterStrips(FilterJob job, NearBorder border, SmallWeights small) {
  const uint32_t runs = job.result.size.width * job.source.channels / count;
  const uint32_t strip = blockIdx.x * stripThreads + threadIdx.x;
  filterStrip<Sample, Result, count, span, separable>(job, border, small, strip % runs * count,
                                                      strip / runs * stripRows);
}

}  // namespace cascade
