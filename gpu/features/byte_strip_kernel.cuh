#pragma once

// GPU convolution of 8U images with 3×3 kernels. To keep up with memory it has about 20 instructions for a
// sample, of which the kernel takes 9. So bytes travel in aligned words, wherever the rows start, and are
// shifted into place in registers.

#include "gpu/features/strip_kernel.cuh"

namespace cascade {

inline constexpr int runWords = 4;
inline constexpr int runBytes = 4 * runWords;
/// A thread holds three rows, and has the next three in flight.
inline constexpr int rowsInTurn = 3;

/// The words that hold a run and the pixel on either side of it, at any alignment.
HOST_DEVICE constexpr int wordsAroundRun(int channels) { return divideUp(runBytes + 2 * channels + 3, 4); }

/// Divides a result into strips that are one run wide, and the margins to their left and right. Only the
/// margins meet the border, and they go sample by sample. Where they overlap, both write the same values.
struct ByteStrips {
  /// The first column of the first run, which leaves room for the word before it.
  static constexpr int first = runBytes;
  /// With fewer, strips of single samples finish sooner.
  static constexpr size_t leastSamples = 1 << 17;

  bool aligned = false;  ///< whether every run starts at a multiple of its length, in source and result
  int rows = 0;          ///< of a strip
  int runs = 0;          ///< in a row
  int leftMargin = 0;
  int margins = 0;  ///< the columns of both
  uint32_t marginBlocks = 0;
  uint32_t blocks = 0;  ///< or 0 if the image is too small for strips

  explicit ByteStrips(const FilterJob& job) {
    const int channels = job.source.channels;
    const auto [width, height] = job.result.size;
    const size_t places = (reinterpret_cast<size_t>(job.source.data) + (job.left + 1) * channels) |
                          reinterpret_cast<size_t>(job.result.data) | job.source.step | job.result.step;
    aligned = places % runBytes == 0;
    const int readable =
        (job.source.size.width - job.left) * channels - 4 * wordsAroundRun(channels) + runBytes;
    runs = (std::min(width * channels, readable) - first) / runBytes;
    // Tall strips convert fewer rows twice, but a smaller image needs more threads to fill the GPU.
    const size_t samples = job.result.size.area() * channels;
    rows = rowsInTurn * std::clamp<size_t>(samples >> 21, 2, 5);
    if (samples < leastSamples || runs < 2 || height < rows) return;
    // Unaligned stores are moved to the left by less than a run, and the first of a row is left out.
    const int slack = aligned ? 0 : runBytes;
    leftMargin = first + slack;
    margins = width * channels - runs * runBytes + 2 * slack;
    marginBlocks = divideUp<size_t>(size_t{1} * margins * divideUp(height, stripRows), stripThreads);
    blocks = marginBlocks + divideUp<size_t>(size_t{1} * runs * divideUp(height, rows),
                                             stripThreads / lanesPerWarp * runsOfAWarp(aligned));
  }

  /// Unless they are aligned, a warp's first lane repeats the run before, to hand its last bytes on.
  HOST_DEVICE static constexpr int runsOfAWarp(bool isAligned) { return lanesPerWarp - (isAligned ? 0 : 1); }
};

/// One row of a strip's source, as it was loaded.
template <int channels, bool aligned>
class LoadedRun {
 public:
  static constexpr int count = runBytes + 2 * channels;

  /// `run` points at the run's own first byte.
  __device__ void load(const uint8_t* run) {
    if constexpr (aligned) {
      const auto* words = reinterpret_cast<const uint32_t*>(run);
      const uint4 middle = __ldg(reinterpret_cast<const uint4*>(run));
      *this = {{__ldg(words - 1), middle.x, middle.y, middle.z, middle.w, __ldg(words + runWords)}, 0};
    } else {
      const auto address = reinterpret_cast<size_t>(run - channels);
      const auto* words = reinterpret_cast<const uint32_t*>(address & ~size_t{3});
      for (int i = 0; i < wordsAroundRun(channels); ++i) words_[i] = __ldg(words + i);
      shift_ = 8 * address;
    }
  }

  __device__ void toFloats(float (&samples)[count]) const {
    for (int i = 0; i < count; ++i) {
      const int byte = aligned ? i + 4 - channels : i;
      const uint32_t word =
          aligned ? words_[byte / 4] : __funnelshift_r(words_[byte / 4], words_[byte / 4 + 1], shift_);
      // Puts the byte into the low mantissa bits of 2²³: a plain conversion takes eight times as long.
      samples[i] = __uint_as_float(__byte_perm(word, 0x4b000000, 0x7440 + byte % 4)) - 0x1p23F;
    }
  }

  uint32_t words_[runWords + 3];
  uint32_t shift_;  ///< in bits, of which only the lowest five count
};

/// Four values, rounded and clamped to bytes.
inline __device__ uint32_t saturatedWord(const float* values) {
  uint32_t word = 0;
  for (int i = 2; i >= 0; i -= 2) {
    asm("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
        : "+r"(word)
        : "r"(__float2int_rn(values[i + 1])), "r"(__float2int_rn(values[i])));
  }
  return word;
}

/// Writes the aligned bytes around `target`'s first: the end of the previous lane's run, and the start of
/// this lane's. All lanes of the warp must call it.
template <bool aligned>
__device__ void storeRun(const float (&values)[runBytes], uint8_t* target, bool stores) {
  uint32_t words[2 * runWords];
  uint32_t* own = words + runWords;
  for (int i = 0; i < runWords; ++i) own[i] = saturatedWord(values + 4 * i);
  if constexpr (!aligned) {
    const uint32_t past = reinterpret_cast<size_t>(target) % runBytes;
    for (int i = 0; i < runWords; ++i) words[i] = __shfl_up_sync(allLanes, own[i], 1);
    for (int i = runWords - 1; i >= -2; --i) own[i] = (past & 8) != 0 ? own[i - 2] : own[i];
    for (int i = runWords - 1; i >= -1; --i) own[i] = (past & 4) != 0 ? own[i - 1] : own[i];
    for (int i = runWords - 1; i >= 0; --i) own[i] = __funnelshift_l(own[i - 1], own[i], 8 * past);
    target -= past;
  }
  if (stores) *reinterpret_cast<uint4*>(target) = {own[0], own[1], own[2], own[3]};
}

/// Stands for a row of the zero border.
static __device__ const uint4 zeroRuns[3] = {};

template <int channels, bool aligned, bool separable>
__device__ __forceinline__ void filterByteStrip(const FilterJob& job, const NearBorder& border,
                                                const FilterWeights& weights, int first, int top, int height,
                                                bool stores) {
  using Loaded = LoadedRun<channels, aligned>;
  const auto sourceAt = [&](int y) {
    const int row = border.sourceRow(top + y);
    return row < 0 ? reinterpret_cast<const uint8_t*>(zeroRuns + 1)
                   : job.source.row(row) + (job.left + 1) * channels + first;
  };
  Loaded loaded[rowsInTurn];
  float rows[rowsInTurn][Loaded::count];
  const auto takeRow = [&](int turn) {
    float (&row)[Loaded::count] = rows[turn];
    loaded[turn].toFloats(row);
    for (int i = 0; separable && i < runBytes; ++i)
      row[i] = weights.alongRow([&](int x) { return row[i + x * channels]; });
  };
  for (int y = 0; y < rowsInTurn; ++y) loaded[y].load(sourceAt(y));
  for (int y = 0; y < 2; ++y) {
    takeRow(y);
    loaded[y].load(sourceAt(y + rowsInTurn));
  }
  // Of the rows that are left, only the last can be the border's.
  const uint8_t* next = sourceAt(rowsInTurn);
  next += job.source.step;
  const uint8_t* last = sourceAt(height + 1);
  uint8_t* target = job.result.row(top) + first;
  for (int left = height; left > 0; left -= rowsInTurn) {
#pragma unroll
    for (int y = 0; y < rowsInTurn; ++y, target += job.result.step) {
      const int newest = (y + 2) % rowsInTurn;
      takeRow(newest);
      next += job.source.step;
      if (left > rowsInTurn) loaded[newest].load(y == rowsInTurn - 1 && left == 2 * rowsInTurn ? last : next);
      float results[runBytes];
      for (int i = 0; i < runBytes; ++i) {
        const auto at = [&](int x, int row) { return rows[(y + row) % rowsInTurn][i + x * channels]; };
        results[i] =
            separable ? weights.downColumn([&](int row) { return at(0, row); }) : weights.whole<false>(at);
      }
      storeRun<aligned>(results, target, stores);
    }
  }
}

template <int channels, bool aligned, bool separable>
__global__ void __launch_bounds__(stripThreads, aligned ? 5 : 4)
    filterByteStrips(FilterJob job, NearBorder border, SmallWeights small, ByteStrips strips) {
  const auto [width, height] = job.result.size;
  if (blockIdx.x < strips.marginBlocks) {
    const uint32_t strip = blockIdx.x * stripThreads + threadIdx.x;
    const int column = strip % strips.margins;
    return filterStrip<uint8_t, uint8_t, 1, 1, separable>(
        job, border, small, column < strips.leftMargin ? column : width * channels - strips.margins + column,
        strip / strips.margins * stripRows);
  }
  const uint32_t thread = (blockIdx.x - strips.marginBlocks) * stripThreads + threadIdx.x;
  const uint32_t lane = thread % lanesPerWarp;
  const uint32_t strip = thread / lanesPerWarp * ByteStrips::runsOfAWarp(aligned) + lane;
  const int run = strip % strips.runs;
  const int top = strip / strips.runs * strips.rows;
  const bool stores = top < height && (aligned || (lane > 0 && run > 0));
  if (__all_sync(allLanes, !stores) != 0) return;
  withWeights<separable>(small, [&](const FilterWeights& weights) {
    filterByteStrip<channels, aligned, separable>(job, border, weights, ByteStrips::first + run * runBytes,
                                                  min(top, height - strips.rows), strips.rows, stores);
  });
}

}  // namespace cascade
