#pragma once

// The tile kernel's Job for detection. OpenCV's detector skips the window after one that the first stage
// rejects. Here that stage runs on all windows, and the skips are then derived from its rejections.

#include "gpu/cascade/hit_list.cuh"
#include "gpu/cascade/tile_kernel.cuh"
#include "trainer/detection/window_detector.hpp"

namespace cascade {

/// A window that passes the cascade, but that OpenCV may turn out to skip.
struct Candidate {
  WindowHit hit;
  size_t word = 0;
};

struct Detecting {
  using Rules = DetectionRules;
  static constexpr int largestStep = 2;
  static constexpr int firstStage = 1;  ///< after the one that `admit` runs

  struct Level : TiledLevel {
    int number = 0;
    size_t firstWindow = 0;
    size_t firstWord = 0;
  };

  /// A bit for each window: whether the first stage rejects it or, after `findSkips`, whether it is skipped.
  uint32_t* words = nullptr;
  Depth* depths = nullptr;  ///< may be null
  Candidate* candidates = nullptr;
  Counter* counts = nullptr;  ///< of candidates, which goes on past the capacity, and of hits
  size_t capacity = 0;
  float flatNormaliser = 0;
  HitShare share = {};

  __device__ void prepare(const auto& /*tile*/, auto& /*wanted*/) const {}

  __device__ Verdict admit(const auto& tile, const auto& /*wanted*/, int place,
                           const PlacedStage& first) const {
    const bool inLevel = tile.isInLevel(place);
    const bool judged = tile.normalise(place) < flatNormaliser && inLevel;
    const Verdict verdict = judged ? tile.judge(place, first) : Verdict();
    const uint32_t rejected = tile.columnsWhere(judged && !verdict.passes, tile.rowOf(place));
    if (tile.lane() == 0) words[wordOf(tile, place)] = rejected;
    // Whether the tile's first window is skipped depends on the tiles to its left.
    const uint64_t surelySkipped = skippedWindows(rejected, false) & skippedWindows(rejected, true);
    if (verdict.passes && (surelySkipped >> tile.columnOf(place) & 1) == 0) return verdict;
    if (inLevel) noteDepth(tile, place, judged ? 0 : flatWindow);
    return {};
  }

  __device__ void noteRejected(const auto& tile, int place, int stage) const {
    noteDepth(tile, place, stage);
  }

  __device__ void noteAccepted(const auto& tile, int place, int sum) const {
    const PlacedView& cascade = tile.cascade();
    noteDepth(tile, place, cascade.stageCount);
    const int row = tile.firstRow() + tile.rowOf(place);
    const int column = tile.firstColumn() + tile.columnOf(place);
    if (!share.has(tile.level().number, column, row)) return;
    if (const Counter slot = atomicAdd(counts, 1); slot < capacity) {
      candidates[slot] = {
          {tile.level().number, row, column, cascade.stages[cascade.stageCount - 1].margin(sum)},
          wordOf(tile, place)};
    }
  }

  __device__ static size_t wordOf(const auto& tile, int place) {
    const size_t row = tile.firstRow() + tile.rowOf(place);
    return tile.level().firstWord + row * tile.level().tilesAcross() + tile.firstColumn() / tileColumns;
  }

  __device__ void noteDepth(const auto& tile, int place, int depth) const {
    if (depths == nullptr) return;
    const size_t row = tile.firstRow() + tile.rowOf(place);
    depths[tile.level().firstWindow + row * tile.level().columns + tile.firstColumn() +
           tile.columnOf(place)] = depth;
  }
};

/// A thread turns a row's rejections into its skips. The grid's second dimension is the level.
static __global__ void findSkips(const Detecting::Level* levels, Detecting job) {
  const Detecting::Level level = levels[blockIdx.y];
  const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= level.rows) return;
  uint32_t* words = job.words + level.firstWord + row * level.tilesAcross();
  uint64_t skipped = 0;
  for (int i = 0; i < level.tilesAcross(); ++i) {
    skipped = skippedWindows(words[i], skipped >> tileColumns != 0);
    words[i] = static_cast<uint32_t>(skipped);
    if (job.depths == nullptr) continue;
    for (auto bits = static_cast<uint32_t>(skipped); bits != 0; bits &= bits - 1) {
      const int column = i * tileColumns + __ffs(bits) - 1;
      if (column < level.columns)
        job.depths[level.firstWindow + row * level.columns + column] = skippedWindow;
    }
  }
}

static __global__ void dropSkipped(Detecting job, WindowHit* hits) {
  const size_t count = min(job.counts[0], Counter{job.capacity});
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const Candidate candidate = job.candidates[i];
    if ((job.words[candidate.word] >> candidate.hit.column % tileColumns & 1) == 0)
      hits[atomicAdd(job.counts + 1, 1)] = candidate.hit;
  }
}

}  // namespace cascade
