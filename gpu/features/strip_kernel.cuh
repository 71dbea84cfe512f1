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

/// The samples of one load or store. A run of four bytes is moved byte by byte, and so needs no alignment.
template <class Sample, int count>
struct alignas(sizeof(Sample) == 1 ? 1 : count * sizeof(Sample)) SampleRun {
  Sample samples[count];

  __device__ float at(int i) const { return samples[i]; }
  __device__ static SampleRun of(const float (&values)[count]) {
    SampleRun run;
    for (int i = 0; i < count; ++i) run.samples[i] = saturated<Sample>(values[i]);
    return run;
  }
};

/// Converts by bit operations, since plain conversions would take longer than the memory accesses.
template <>
struct alignas(8) SampleRun<uint8_t, 8> {
  uint32_t words[2];

  /// Puts the byte into the low mantissa bits of 2²³, and subtracts 2²³.
  __device__ float at(int i) const {
    return __uint_as_float(__byte_perm(words[i / 4], 0x4b000000, 0x7440 + i % 4)) - 0x1p23F;
  }
  __device__ static SampleRun of(const float (&values)[8]) {
    SampleRun run{};
    for (int i = 6; i >= 0; i -= 2) {
      asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
          : "+r"(run.words[i / 4])
          : "r"(__float2int_rn(values[i + 1])), "r"(__float2int_rn(values[i])));
    }
    return run;
  }
};

/// A thread goes down a strip one run wide. In its registers a sample's neighbours lie `span` away: that is
/// the number of channels, or 1 for a run of one sample.
template <class Sample, class Result, int count, int span, bool separable>
__global__ void __launch_bounds__(stripThreads)
    filterStrips(FilterJob job, NearBorder border, SmallWeights small) {
  using Run = SampleRun<Sample, count>;
  const int channels = job.source.channels;
  const int rowSamples = job.result.size.width * channels;
  const uint32_t runs = divideUp(rowSamples, count);
  const uint32_t strip = blockIdx.x * stripThreads + threadIdx.x;
  // The last run may overlap the one before it, and then writes the same values again.
  const int first = min(static_cast<int>(strip % runs) * count, rowSamples - count);
  const int top = strip / runs * stripRows;
  if (top >= job.result.size.height) return;

  // All loads come first, so that they are in flight together.
  Run middles[stripRows + 2];
  SampleRun<Sample, 1> rims[stripRows + 2][2 * span];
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
        rims[y][i] = {mayBeZero && (row | column) < 0 ? Sample() : source[column]};
      }
    }
  };
  if (job.border != Border::zero && top > 0 && top + stripRows < job.result.size.height) {
    load([&](int row) { return job.top + row; }, false);
  } else {
    load([&](int row) { return border.sourceRow(row); }, true);
  }

  const auto goDown = [&](int symmetry) {
    const FilterWeights weights{small.values, {3, 3}, separable, symmetry, small.delta};
    float rows[stripRows + 2][count + 2 * span];
    uint8_t* target = job.result.row(top) + first * sizeof(Result);
#pragma unroll
    for (int y = 0; y < stripRows + 2; ++y) {
      for (int i = 0; i < count; ++i) rows[y][span + i] = middles[y].at(i);
      for (int i = 0; i < 2 * span; ++i) rows[y][i + (i < span ? 0 : count)] = rims[y][i].at(0);
      for (int i = 0; separable && i < count; ++i)
        rows[y][i] = weights.alongRow([&](int x) { return rows[y][i + x * span]; });
      if (y < 2) continue;
      float results[count];
      for (int i = 0; i < count; ++i) {
        results[i] = separable ? weights.downColumn([&](int row) { return rows[y - 2 + row][i]; })
                               : weights.whole<std::is_same_v<Sample, float>>(
                                     [&](int x, int row) { return rows[y - 2 + row][i + x * span]; });
      }
      if (top + y - 2 >= job.result.size.height) return;
      *reinterpret_cast<SampleRun<Result, count>*>(target) = SampleRun<Result, count>::of(results);
      target += job.result.step;
    }
  };
  // Each symmetry is compiled as a constant.
  if (!separable || small.symmetry == 0) return goDown(0);
  small.symmetry > 0 ? goDown(1) : goDown(-1);
}

}  // namespace cascade
