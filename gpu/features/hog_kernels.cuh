#pragma once

// The GPU's HOG. Each kernel covers many HogFields, so a whole pyramid takes six launches and no wait.

#include "features/hog/hog_arithmetic.hpp"
#include "gpu/runtime/block_work.cuh"
#include "gpu/runtime/instructions.cuh"

namespace cascade {

inline constexpr int hogThreads = 128;

/// A HogField with its GPU memory, laid out so that neighbouring blocks' loads coalesce within a warp.
struct PlacedField {
  HogField field;
  int number = 0;
  Raster source;
  Raster level;  ///< `source` itself, unless it is resized
  double resizeStepX = 1;
  double resizeStepY = 1;
  float2* shares = nullptr;  ///< by `voteAt`
  uint8_t* bins = nullptr;
  float* blocks = nullptr;  ///< value by value, and in each the blocks in order
  Raster descriptors;

  /// The field's first thread block in each launch.
  uint32_t firstResizing = 0;
  uint32_t firstVoting = 0;
  uint32_t firstSumming = 0;
  uint32_t firstNormalising = 0;
  uint32_t firstOfWindows = 0;

  /// A row of votes is split into `step` rows, by the column modulo `step`.
  HOST_DEVICE int votePitch() const { return divideUp(field.region.width, field.step.width); }
  HOST_DEVICE size_t voteAt(int x, int y) const {
    return (static_cast<size_t>(y) * field.step.width + x % field.step.width) * votePitch() +
           x / field.step.width;
  }
};

using PlacedFields = BlockWork<PlacedField>;

static __global__ void resizeLevels(PlacedFields fields) {
  const auto [placed, index] = fields.shareOfThread(&PlacedField::firstResizing);
  const Raster source = placed->source;
  const Raster level = placed->level;
  if (index >= level.size.area()) return;
  const int x = index % level.size.width;
  const int y = index / level.size.width;
  const ResizeTap column = resizeTap(x, placed->resizeStepX, source.size.width);
  const ResizeTap row = resizeTap(y, placed->resizeStepY, source.size.height);
  for (int channel = 0; channel < level.channels; ++channel)
    level.row(y)[x * level.channels + channel] = resizedPixel(source, column, row, channel, source.channels);
}

static __global__ void castVotes(PlacedFields fields, HogRules rules) {
  const auto [placed, index] = fields.shareOfThread(&PlacedField::firstVoting);
  const Rect region = placed->field.region;
  const Raster level = placed->level;
  const int x = index % region.width;
  const int y = index / region.width;
  if (y >= region.height) return;
  const auto column = [&](int shift) {
    return level.channels * mirrored(region.x + x + shift, level.size.width);
  };
  const auto row = [&](int shift) { return level.row(mirrored(region.y + y + shift, level.size.height)); };
  const uint8_t* left = row(0) + column(-1);
  const uint8_t* right = row(0) + column(1);
  const uint8_t* above = row(-1) + column(0);
  const uint8_t* below = row(1) + column(0);
  Gradient gradient;
  for (int channel = 0; channel < level.channels; ++channel) {
    const Gradient own{rules.valueOf(right[channel]) - rules.valueOf(left[channel]),
                       rules.valueOf(below[channel]) - rules.valueOf(above[channel])};
    gradient = channel == 0 ? own : stronger(gradient, own, x >= placed->field.scalar.firstColumn);
  }
  const Vote vote = rules.voteOf(gradient, placed->field.scalar.isShortRow);
  const size_t at = placed->voteAt(x, y);
  placed->shares[at] = {vote.first, vote.second};
  placed->bins[at] = vote.bin;
}

/// A thread sums a cell's histogram in its own column of shared memory. `taps` follow `voteAt`'s layout.
static __global__ void sumCells(PlacedFields fields, HogRules rules, const CellTap* __restrict__ taps,
                                const int* __restrict__ tapStarts) {
  extern __shared__ float histograms[];
  const PlacedField& placed = fields.itemOfBlock(&PlacedField::firstSumming);
  const Size blocks = placed.field.blocks;
  const uint32_t groups = divideUp<uint32_t>(blocks.area(), blockDim.x);
  const uint32_t cell = (blockIdx.x - placed.firstSumming) / groups;
  const uint32_t block = (blockIdx.x - placed.firstSumming) % groups * blockDim.x + threadIdx.x;
  if (block >= blocks.area()) return;
  float* histogram = histograms + threadIdx.x;
  for (int bin = 0; bin < rules.bins; ++bin) histogram[bin * blockDim.x] = 0;

  const size_t corner = placed.voteAt(block % blocks.width * placed.field.step.width,
                                      block / blocks.width * placed.field.step.height);
  const float2* __restrict__ shares = placed.shares + corner;
  const uint8_t* __restrict__ bins = placed.bins + corner;
  const size_t pitch = placed.votePitch();
#pragma unroll 4
  for (int i = tapStarts[cell]; i < tapStarts[cell + 1]; ++i) {
    const size_t at = taps[i].y * pitch + taps[i].x;
    const float2 share = shares[at];
    rules.addVote({share.x, share.y, bins[at]}, taps[i].weight, histogram, blockDim.x);
  }
  for (int bin = 0; bin < rules.bins; ++bin)
    placed.blocks[(cell * rules.bins + bin) * blocks.area() + block] = histogram[bin * blockDim.x];
}

static __global__ void normaliseBlocks(PlacedFields fields, HogRules rules) {
  const auto [placed, block] = fields.shareOfThread(&PlacedField::firstNormalising);
  const size_t count = placed->field.blocks.area();
  if (block < count) rules.normalise(placed->blocks + block, count);
}

/// A thread block copies one window's blocks.
static __global__ void gatherDescriptors(PlacedFields fields, int blockValues, Size blocksInWindow) {
  const PlacedField& placed = fields.itemOfBlock(&PlacedField::firstOfWindows);
  const HogField field = placed.field;
  const int window = blockIdx.x - placed.firstOfWindows;
  float* descriptor = placed.descriptors.row<float>(field.firstRow + window);
  for (int i = threadIdx.x; i < placed.descriptors.size.width; i += blockDim.x) {
    const int block = i / blockValues;
    const size_t at = field.blockOf(window, block / blocksInWindow.height, block % blocksInWindow.height);
    descriptor[i] = field.blocks.area() == 0 ? 0 : placed.blocks[i % blockValues * field.blocks.area() + at];
  }
}

/// The header of a list of hits, which follow it in memory.
struct alignas(sizeof(HogHit)) HitCount {
  Counter count;

  HOST_DEVICE HogHit* hits() { return reinterpret_cast<HogHit*>(this + 1); }
};

inline constexpr int scoringWarps = 8;

/// `WindowScorer::scoreOf`, for a window in each lane. The warps share its blocks, and the first adds their
/// products in order.
static __global__ void __launch_bounds__(scoringWarps* lanesPerWarp)
    scoreWindows(PlacedFields fields, WindowScorer scorer, double threshold, HitCount* found) {
  constexpr int blocksAtOnce = 64;
  __shared__ double products[blocksAtOnce][lanesPerWarp];
  const PlacedField& placed = fields.itemOfBlock(&PlacedField::firstOfWindows);
  const HogField field = placed.field;
  const int lane = threadIdx.x % lanesPerWarp;
  const int warp = threadIdx.x / lanesPerWarp;
  const uint32_t window = (blockIdx.x - placed.firstOfWindows) * lanesPerWarp + lane;
  const bool exists = window < field.windows.area();
  const float* corner = inGlobalMemory(placed.blocks) + field.blockOf(exists ? window : 0, 0, 0);
  const HogRules rules = scorer.rules;
  const auto valuesOf = [&](int block) {
    return corner +
           field.blockOf(0, block / scorer.blocksInWindow.height, block % scorer.blocksInWindow.height);
  };
  const auto weightsOf = [&](int block) { return scorer.weights + block * rules.blockValues; };
  double score = scorer.bias;
  for (int first = 0, blocks = scorer.blocksInWindow.area(); first < blocks; first += blocksAtOnce) {
    const int count = min(blocksAtOnce, blocks - first);
    __syncthreads();
    for (int i = warp; i < count; i += scoringWarps)
      products[i][lane] =
          rules.productsInFours<double>(valuesOf(first + i), field.blocks.area(), weightsOf(first + i), 1);
    __syncthreads();
    for (int i = 0; warp == 0 && i < count; ++i) {
      score += products[i][lane];
      if (rules.blockValues % 4 != 0)
        score = rules.addLeftovers(score, valuesOf(first + i), field.blocks.area(), weightsOf(first + i), 1);
    }
  }
  if (warp == 0 && exists && score >= threshold)
    found->hits()[atomicAdd(&found->count, Counter{1})] = {placed.number, static_cast<int>(window), score};
}

/// Writes the hits to pinned memory. A copy queued by the host could not know how many there are.
static __global__ void deliverHits(HitCount* found, HitCount* delivered, size_t room) {
  const size_t first = blockIdx.x * blockDim.x + threadIdx.x;
  if (first == 0) delivered->count = found->count;
  for (size_t i = first; i < found->count && i < room; i += gridDim.x * blockDim.x)
    delivered->hits()[i] = found->hits()[i];
}

}  // namespace cascade
