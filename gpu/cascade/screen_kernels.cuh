#pragma once

// The kernels of the GPU's FeatureScreen. They cache one byte, a code, for each feature and sample, as [tile
// of features][sample][feature of the tile], so that weight trimming skips whole rows. One thread block sums
// the weight histograms of a tile in shared memory, and bounds each feature's split gain from them.

#include "gpu/runtime/block_work.cuh"
#include "gpu/runtime/instructions.cuh"
#include "trainer/boosting/feature_screen.hpp"

namespace cascade {

template <FeatureType type>
struct Tiling {
  static constexpr int binCount =
      type == FeatureType::haar ? SampleTables::haarBinCount / binsPerStep : lbpCodeCount;
  /// As many features as make 32 KiB of histograms.
  static constexpr int features = 4096 / binCount;
  static constexpr int wordsPerRow = features / 4;
  /// A piece is what one thread loads at once.
  static constexpr int piecesPerRow = features / sizeof(uint4);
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

  __device__ ReadOnlyWords table(uint32_t sample) const {
    return {entries + sample / SampleTables::blockSize * entriesPerBlock + sample % SampleTables::blockSize};
  }
  __device__ float value(const HaarTaps& feature, uint32_t sample) const {
    return TrainingRules::value(haarSum(feature, table(sample)), normalisers[sample]);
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

/// Chooses each Haar feature's bins from its values on the probe samples.
static __global__ void chooseBins(DeviceSamples samples, FeatureRun run) {
  const uint32_t feature = run.first + blockIdx.x * screenThreads + threadIdx.x;
  if (feature >= run.end) return;
  const HaarTaps taps = samples.taps(run.shapes[feature]);
  float probes[probeCount];
  for (int i = 0; i < probeCount; ++i) probes[i] = samples.value(taps, samples.paddedCount + i);
  run.scales[feature] = binScale(probes);
}

/// The grid is tiles × sample blocks. A thread writes one sample's row of a tile.
template <FeatureType type>
__global__ void encodeTiles(DeviceSamples samples, FeatureRun run) {
  using Tile = Tiling<type>;
  using Placed = SampleTables::Encoder;
  __shared__ alignas(Placed) unsigned char storage[Tile::features * sizeof(Placed)];
  auto* placed = reinterpret_cast<Placed*>(storage);
  if (threadIdx.x < Tile::features) {
    const uint32_t feature = min(run.first + blockIdx.x * Tile::features + threadIdx.x, run.end - 1);
    if constexpr (type == FeatureType::haar) {
      placed[threadIdx.x] = {samples.taps(run.shapes[feature]), run.scales[feature], {}};
    } else {
      placed[threadIdx.x] = {{}, {}, lbpTaps(run.shapes[feature].lbp(), samples.layout)};
    }
  }
  __syncthreads();

  const uint32_t sample = blockIdx.y * screenThreads + threadIdx.x;
  const ReadOnlyWords table = samples.table(sample);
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
                    binsPerStep;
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
  Counter* favourite = nullptr;  ///< for atomicMax: the best estimate's bits, then ~(its feature's number)
};

/// Adds samples to a tile's histograms. A thread takes a piece of a row, and adds byte b of piece p in column
/// b · piecesPerRow + p. A warp's rows start at different bytes, so Haar features have no bank conflicts.
template <class Tile>
__device__ void addRows(const uint4* __restrict__ tile, const WeightedSample* __restrict__ rows,
                        uint32_t count, int32_t (&sums)[Tile::binCount][Tile::features]) {
  constexpr int rowsAtOnce = screenThreads / Tile::piecesPerRow;
  constexpr int loadsAhead = 4;
  const unsigned piece = threadIdx.x % Tile::piecesPerRow;
  const unsigned lead = threadIdx.x / Tile::piecesPerRow;
  const unsigned rotation = __funnelshift_r(0x76543210, 0x76543210, 4 * lead);
  // In bytes, which saves a shift for each code.
  unsigned columns[8];
  for (unsigned i = 0; i < 8; ++i) columns[i] = ((i + lead) % 8 * Tile::piecesPerRow + piece) * 4;
  const auto addEight = [&](uint32_t low, uint32_t high, int firstPlace, int32_t weight) {
    const uint32_t rotated[] = {__byte_perm(low, high, rotation), __byte_perm(low, high, rotation >> 16)};
    for (int i = 0; i < 8; ++i) {
      const uint32_t code = __byte_perm(rotated[i / 4], 0, 0x4440 + i % 4);
      const unsigned offset = code * (Tile::features * 4) + columns[i];
      atomicAdd(reinterpret_cast<int32_t*>(reinterpret_cast<char*>(&sums[0][firstPlace]) + offset), weight);
    }
  };
  WeightedSample next[loadsAhead];
  const auto loadNext = [&](uint32_t first) {
    for (int i = 0; i < loadsAhead; ++i, first += rowsAtOnce)
      next[i] = first < count ? rows[first] : WeightedSample();
  };
  loadNext(lead);
  for (uint32_t first = lead; first < count; first += loadsAhead * rowsAtOnce) {
    int32_t weights[loadsAhead];
    uint4 codes[loadsAhead];
    for (int i = 0; i < loadsAhead; ++i) {
      weights[i] = next[i].weight;
      codes[i] = tile[next[i].sample * Tile::piecesPerRow + piece];
    }
    loadNext(first + loadsAhead * rowsAtOnce);
    for (int i = 0; i < loadsAhead; ++i) {
      addEight(codes[i].x, codes[i].y, 0, weights[i]);
      addEight(codes[i].z, codes[i].w, 8 * Tile::piecesPerRow, weights[i]);
    }
  }
}

/// Bounds the gain of the cuts in a run of Haar bins. `before` is the weight in all earlier bins.
template <class PullOfBin>
__device__ GainRange orderedGain(const GainRule& rule, Pull before, int binCount, PullOfBin pullOf) {
  GainRange range;
  for (int bin = 0; bin < binCount; ++bin) {
    const Pull after = before + pullOf(bin);
    const GainRange inBin = binGain(rule, before, after);
    range = {larger(range.likely, inBin.likely), larger(range.bound, inBin.bound)};
    before = after;
  }
  return range;
}

/// A block sums one tile's histograms, writes its features' bounds, and offers their estimates as favourite.
template <FeatureType type>
__global__ void __launch_bounds__(screenThreads, 4) surveyTiles(Survey survey, FeatureRun run) {
  using Tile = Tiling<type>;
  __shared__ int32_t up[Tile::binCount][Tile::features];
  __shared__ int32_t down[Tile::binCount][Tile::features];
  for (int i = threadIdx.x; i < Tile::binCount * Tile::features; i += screenThreads) {
    up[i / Tile::features][i % Tile::features] = down[i / Tile::features][i % Tile::features] = 0;
  }
  __syncthreads();
  const uint4* tile =
      reinterpret_cast<uint4*>(run.codes) + size_t{blockIdx.x} * survey.paddedCount * Tile::piecesPerRow;
  addRows<Tile>(tile, survey.rows, survey.upCount, up);
  addRows<Tile>(tile, survey.rows + survey.upCount, survey.rowCount - survey.upCount, down);
  __syncthreads();

  const int place = threadIdx.x;
  const uint32_t feature = run.first + blockIdx.x * Tile::features +
                           place % Tile::piecesPerRow * sizeof(uint4) + place / Tile::piecesPerRow;
  if (place >= Tile::features || feature >= run.end) return;
  const auto pullOf = [&](int bin) { return Pull{up[bin][place], down[bin][place]}; };
  const GainRange range = type == FeatureType::lbp ? subsetGain(survey.rule, pullOf)
                                                   : orderedGain(survey.rule, {}, Tile::binCount, pullOf);
  survey.bounds[feature] = range.bound;
  const Counter rank = Counter{__float_as_uint(range.likely)} << 32 | ~feature;
  if (rank > *static_cast<volatile Counter*>(survey.favourite)) atomicMax(survey.favourite, rank);
}

/// Features whose bound is at least `floor`.
struct BoundList {
  FeatureBound* items = nullptr;
  Counter* length = nullptr;
  float floor = 0;

  __device__ void offer(uint32_t feature, float bound) const {
    if (bound >= floor) items[atomicAdd(length, 1)] = {static_cast<int32_t>(feature), bound};
  }
};

static __global__ void listBounds(const float* bounds, uint32_t featureCount, BoundList list) {
  const uint32_t feature = blockIdx.x * screenThreads + threadIdx.x;
  if (feature < featureCount) list.offer(feature, bounds[feature]);
}

/// A block evaluates a shortlisted Haar feature again, and bounds its gain with far finer bins. The tighter
/// bounds spare the host nearly all of its exact searches.
static __global__ void __launch_bounds__(screenThreads)
    refineBounds(DeviceSamples samples, FeatureRun run, Survey survey, BoundList rough, BoundList fine) {
  constexpr int binsPerThread = 8;
  constexpr int binCount = binsPerThread * screenThreads;
  __shared__ int32_t sums[2][binCount];
  __shared__ uint32_t ofWarps[2][screenThreads / lanesPerWarp];
  __shared__ int32_t boundBits;
  const int firstBin = threadIdx.x * binsPerThread;
  const int warp = threadIdx.x / lanesPerWarp;
  for (Counter item = blockIdx.x; item < *rough.length; item += gridDim.x) {
    for (int bin = threadIdx.x; bin < binCount; bin += screenThreads) sums[0][bin] = sums[1][bin] = 0;
    if (threadIdx.x == 0) boundBits = 0;
    __syncthreads();
    const int32_t feature = rough.items[item].feature;
    const HaarTaps taps = samples.taps(run.shapes[feature]);
    const BinScale scale = run.scales[feature];
#pragma unroll 4
    for (uint32_t i = threadIdx.x; i < survey.rowCount; i += screenThreads) {
      const WeightedSample row = survey.rows[i];
      const int bin = binOf<binCount>(samples.value(taps, row.sample), scale);
      atomicAdd(&sums[i < survey.upCount ? 0 : 1][bin], row.weight);
    }
    __syncthreads();
    uint32_t earlier[2];
    for (int side = 0; side < 2; ++side) {
      uint32_t own = 0;
      for (int i = 0; i < binsPerThread; ++i) own += sums[side][firstBin + i];
      uint32_t ofWarp = 0;
      earlier[side] = runningSum(own, ofWarp) - own;
      if (threadIdx.x % lanesPerWarp == 0) ofWarps[side][warp] = ofWarp;
    }
    __syncthreads();
    for (int i = 0; i < warp; ++i) earlier[0] += ofWarps[0][i], earlier[1] += ofWarps[1][i];
    const Pull before{static_cast<int32_t>(earlier[0]), static_cast<int32_t>(earlier[1])};
    const GainRange range = orderedGain(survey.rule, before, binsPerThread, [&](int i) {
      return Pull{sums[0][firstBin + i], sums[1][firstBin + i]};
    });
    // Gains are never negative, so their bits order as they do.
    atomicMax(&boundBits, __float_as_int(range.bound));
    __syncthreads();
    if (threadIdx.x == 0) fine.offer(feature, __int_as_float(boundBits));
  }
}

}  // namespace cascade
