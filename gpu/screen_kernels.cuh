#pragma once

// Codes are laid out as [tile of features][sample][feature of the tile], so a trimmed sample is skipped as a
// whole row. One thread block owns a tile's histograms, in shared memory.

#include "gpu/cuda_support.cuh"

namespace cascade {

template <FeatureType type>
struct Tiling {
  static constexpr int binCount = type == FeatureType::haar ? SampleTables::haarBinCount / 2 : lbpCodeCount;
  /// As many as make 32 KiB of histograms.
  static constexpr int features = 4096 / binCount;
  static constexpr int wordsPerRow = features / 4;
};

inline constexpr int screenThreads = SampleTables::blockSize;

/// SampleTables on the device.
struct DeviceSamples {
  const uint32_t* entries = nullptr;
  const float* normalisers = nullptr;
  IntegralLayout layout;
  size_t entriesPerBlock = 0;
  uint32_t paddedCount = 0;
  int threeBandWeight = 0;

  __device__ const uint32_t* table(uint32_t sample) const {
    return entries + sample / SampleTables::blockSize * entriesPerBlock + sample % SampleTables::blockSize;
  }
  __device__ HaarTaps taps(FeatureShape shape) const { return haarTaps(shape.haar(threeBandWeight), layout); }
};

/// Consecutive features, from the start of a tile.
struct FeatureRun {
  const FeatureShape* shapes = nullptr;  ///< these two are indexed by feature number
  BinScale* scales = nullptr;
  uint32_t first = 0;
  uint32_t end = 0;
  uint32_t* codes = nullptr;  ///< of this run alone
};

static __global__ void placeBins(DeviceSamples samples, FeatureRun run) {
  const uint32_t feature = run.first + blockIdx.x * screenThreads + threadIdx.x;
  if (feature >= run.end) return;
  const HaarTaps taps = samples.taps(run.shapes[feature]);
  float probes[probeCount];
  for (int i = 0; i < probeCount; ++i) {
    const uint32_t sample = samples.paddedCount + i;
    probes[i] = TrainingRules::value(haarSum(taps, samples.table(sample)), samples.normalisers[sample]);
  }
  run.scales[feature] = binScale(probes);
}

/// The grid is tiles × sample blocks. A thread writes one sample's row of a tile.
template <FeatureType type>
__global__ void encodeTiles(DeviceSamples samples, FeatureRun run) {
  using Tile = Tiling<type>;
  struct Placed {
    HaarTaps haar;
    LbpTaps lbp;
    BinScale scale;
  };
  __shared__ alignas(Placed) unsigned char storage[Tile::features * sizeof(Placed)];
  auto* placed = reinterpret_cast<Placed*>(storage);
  if (threadIdx.x < Tile::features) {
    const uint32_t feature = min(run.first + blockIdx.x * Tile::features + threadIdx.x, run.end - 1);
    if constexpr (type == FeatureType::haar) {
      placed[threadIdx.x] = {samples.taps(run.shapes[feature]), {}, run.scales[feature]};
    } else {
      placed[threadIdx.x] = {{}, lbpTaps(run.shapes[feature].lbp(), samples.layout), {}};
    }
  }
  __syncthreads();

  const uint32_t sample = blockIdx.y * screenThreads + threadIdx.x;
  const uint32_t* table = samples.table(sample);
  const float normaliser = samples.normalisers[sample];
  const auto word = [&](int first) {
    uint32_t codes = 0;
    for (int i = 0; i < 4; ++i) {
      const Placed& feature = placed[first + i];
      const int code =
          type == FeatureType::lbp
              ? lbpCode(feature.lbp, table)
              : binOf<SampleTables::haarBinCount>(
                    TrainingRules::value(haarSum(feature.haar, table), normaliser), feature.scale) /
                    2;
      codes |= static_cast<uint32_t>(code) << (8 * i);
    }
    return codes;
  };
  auto* row = reinterpret_cast<uint4*>(run.codes + (size_t{blockIdx.x} * samples.paddedCount + sample) *
                                                       Tile::wordsPerRow);
#pragma unroll 1
  for (int i = 0; i < Tile::features; i += 16)
    row[i / 16] = {word(i), word(i + 4), word(i + 8), word(i + 12)};
}

struct Survey {
  const WeightedSample* rows = nullptr;
  uint32_t upCount = 0;
  uint32_t rowCount = 0;
  GainRule rule;
  uint32_t paddedCount = 0;
  float* bounds = nullptr;       ///< by feature number
  Counter* favourite = nullptr;  ///< the bits of the best likely gain, and below them its feature's, inverted
};

/// A thread takes one word of a row, and adds byte b of word w at place b · wordsPerRow + w. The two rows of
/// a warp start at different bytes, so for Haar no two of its lanes meet in a bank.
template <class Tile>
__device__ void addRows(const uint32_t* __restrict__ tile, const WeightedSample* __restrict__ rows,
                        uint32_t count, int32_t (&sums)[Tile::binCount][Tile::features]) {
  constexpr int rowsAtOnce = screenThreads / Tile::wordsPerRow;
  constexpr int loadsAhead = 8;
  const int word = threadIdx.x % Tile::wordsPerRow;
  const int lead = threadIdx.x / Tile::wordsPerRow;
  for (uint32_t first = lead; first < count; first += loadsAhead * rowsAtOnce) {
    int32_t weights[loadsAhead];
    uint32_t codes[loadsAhead];
    for (int i = 0; i < loadsAhead; ++i) {
      const uint32_t at = first + i * rowsAtOnce;
      const WeightedSample row = rows[min(at, count - 1)];
      weights[i] = at < count ? row.weight : 0;
      codes[i] = tile[row.sample * Tile::wordsPerRow + word];
    }
    for (int i = 0; i < loadsAhead; ++i) {
      for (int step = 0; step < 4; ++step) {
        const int byte = (step + lead) % 4;
        atomicAdd(&sums[codes[i] >> (8 * byte) & 0xff][byte * Tile::wordsPerRow + word], weights[i]);
      }
    }
  }
}

template <FeatureType type>
__global__ void __launch_bounds__(screenThreads) surveyTiles(Survey survey, FeatureRun run) {
  using Tile = Tiling<type>;
  __shared__ int32_t up[Tile::binCount][Tile::features];
  __shared__ int32_t down[Tile::binCount][Tile::features];
  for (int i = threadIdx.x; i < Tile::binCount * Tile::features; i += screenThreads) {
    up[i / Tile::features][i % Tile::features] = down[i / Tile::features][i % Tile::features] = 0;
  }
  __syncthreads();
  const uint32_t* tile = run.codes + size_t{blockIdx.x} * survey.paddedCount * Tile::wordsPerRow;
  addRows<Tile>(tile, survey.rows, survey.upCount, up);
  addRows<Tile>(tile, survey.rows + survey.upCount, survey.rowCount - survey.upCount, down);
  __syncthreads();

  const int place = threadIdx.x;
  const uint32_t feature =
      run.first + blockIdx.x * Tile::features + place % Tile::wordsPerRow * 4 + place / Tile::wordsPerRow;
  if (place >= Tile::features || feature >= run.end) return;
  const auto pullOf = [&](int bin) { return Pull{up[bin][place], down[bin][place]}; };
  GainRange range;
  if constexpr (type == FeatureType::lbp) {
    range = subsetGain(survey.rule, pullOf);
  } else {
    Pull before;
    for (int bin = 0; bin < Tile::binCount; ++bin) {
      const Pull after = before + pullOf(bin);
      const GainRange inBin = binGain(survey.rule, before, after);
      range = {larger(range.likely, inBin.likely), larger(range.bound, inBin.bound)};
      before = after;
    }
  }
  survey.bounds[feature] = range.bound;
  const Counter rank = Counter{__float_as_uint(range.likely)} << 32 | ~feature;
  if (rank > *static_cast<volatile Counter*>(survey.favourite)) atomicMax(survey.favourite, rank);
}

static __global__ void listBounds(const float* bounds, uint32_t featureCount, float floor, FeatureBound* list,
                                  Counter* length) {
  const uint32_t feature = blockIdx.x * screenThreads + threadIdx.x;
  if (feature >= featureCount || bounds[feature] < floor) return;
  list[atomicAdd(length, 1)] = {static_cast<int32_t>(feature), bounds[feature]};
}

}  // namespace cascade
