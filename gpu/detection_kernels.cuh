#pragma once

// A block copies the table entries under a tile of windows to shared memory, and runs the stages on them. It
// lists the survivors after each stage, and the fewer they are, the more threads share each one's trees.

#include "gpu/level_batch.cuh"
#include "trainer/detection/detector.hpp"
#include "trainer/model/placed_cascade.hpp"

namespace cascade::detection {

inline constexpr int tileColumns = lanesPerWarp;
inline constexpr int mostTileRows = 32;
inline constexpr int threadsPerTile = 128;

/// The tiles of levels with one step.
struct TileShape {
  PlacedView cascade;
  IntegralLayout layout;
  int pitch = 0;
  int rows = 0;  ///< of windows
};

struct TiledLevel {
  IntegralLayout layout;
  size_t firstEntry = 0;
  size_t firstWindow = 0;
  size_t firstWord = 0;
  int columns = 0;
  int rows = 0;
  int step = 0;
  int number = 0;
  uint32_t firstTile = 0;

  __host__ __device__ int wordsPerRow() const { return divideUp(columns, tileColumns); }
};

/// A window that passes, and may yet prove to be skipped.
struct Candidate {
  WindowHit hit;
  size_t word = 0;
};

struct Outputs {
  uint32_t* words =
      nullptr;  ///< a bit a window: those that the first stage rejects, and later the skipped ones
  Depth* depths = nullptr;  ///< may be null
  Candidate* candidates = nullptr;
  Counter* counts = nullptr;  ///< of candidates, which goes on past the capacity, and of hits
  size_t capacity = 0;
};

struct Launch {
  TileShape shapes[2];  ///< by step
  const TiledLevel* levels = nullptr;
  int levelCount = 0;
  const uint32_t* tables = nullptr;
  float flatFrom = 0;
  Outputs outputs;
  uint32_t firstTile = 0;
  uint32_t* spareTiles = nullptr;  ///< for windows whose tiles do not fit shared memory
  size_t tileEntries = 0;
};

struct Survivors {
  float normalisers[tileColumns * mostTileRows];
  uint16_t lists[2][tileColumns * mostTileRows];
  int counts[3];  ///< in turn: those of this stage, those of the next, and one that is being cleared
};

template <FeatureType type>
class Tile {
 public:
  __device__ Tile(const Launch& launch, uint32_t* entries, Survivors& survivors)
      : launch_(launch),
        level_(itemOfBlock(launch.levels, launch.levelCount, &TiledLevel::firstTile, launch.firstTile)),
        shape_(launch.shapes[level_.step - 1]),
        entries_(entries),
        survivors_(survivors) {
    const int index = launch.firstTile + blockIdx.x - level_.firstTile;
    firstColumn_ = index % level_.wordsPerRow() * tileColumns;
    firstRow_ = index / level_.wordsPerRow() * shape_.rows;
    rowPitch_ = level_.step * shape_.layout.y;
  }

  __device__ void run() {
    if (threadIdx.x < 3) survivors_.counts[threadIdx.x] = 0;
    load();
    __syncthreads();
    firstStage();
    for (int stage = 1; stage < shape_.cascade.stageCount; ++stage) {
      __syncthreads();
      const int count = survivors_.counts[stage % 3];
      if (count == 0) return;
      if (threadIdx.x == 0) survivors_.counts[(stage + 2) % 3] = 0;
      laterStage(stage, count);
    }
  }

 private:
  __device__ int rowCount() const { return min(shape_.rows, level_.rows - firstRow_); }
  __device__ int columnCount() const { return min(tileColumns, level_.columns - firstColumn_); }

  __device__ const uint32_t* source(int column, int row) const {
    return launch_.tables + level_.firstEntry +
           level_.layout.at((firstColumn_ + column) * level_.step, (firstRow_ + row) * level_.step);
  }

  __device__ size_t wordOf(int row) const {
    return level_.firstWord + static_cast<size_t>(firstRow_ + row) * level_.wordsPerRow() +
           firstColumn_ / tileColumns;
  }

  __device__ void load() const {
    const Size window = shape_.cascade.window;
    const int width = (columnCount() - 1) * level_.step + window.width + 1;
    const int height = (rowCount() - 1) * level_.step + window.height + 1;
    const int warps = threadsPerTile / lanesPerWarp;
    const ptrdiff_t fromPitch = level_.layout.y;
    const int toPitch = shape_.layout.y;
    for (int plane = 0; plane < (shape_.layout.tilted != 0 ? 2 : 1); ++plane) {
      for (int x = threadIdx.x % lanesPerWarp; x < width; x += lanesPerWarp) {
        const uint32_t* from = source(0, 0) + plane * level_.layout.tilted + x;
        uint32_t* to =
            entries_ + plane * shape_.layout.tilted + (level_.step == 2 ? dealtColumn(x, shape_.pitch) : x);
#pragma unroll 4
        for (int y = threadIdx.x / lanesPerWarp; y < height; y += warps)
          to[y * toPitch] = __ldg(from + y * fromPitch);
      }
    }
  }

  /// `place` is the row in the tile times `tileColumns`, plus the column.
  __device__ auto windowAt(int place) const {
    const uint32_t* table = entries_ + place / tileColumns * rowPitch_ + place % tileColumns;
    if constexpr (type == FeatureType::lbp) {
      return LbpWindow{shape_.cascade.lbp, table};
    } else {
      return HaarWindow<DetectionRules>{shape_.cascade.haar, table, survivors_.normalisers[place]};
    }
  }

  __device__ bool hasContrast(int column, int row) const {
    if constexpr (type == FeatureType::haar) {
      const float normaliser = DetectionRules::normaliser(
          windowContrast(source(column, row), level_.layout, shape_.cascade.window));
      survivors_.normalisers[row * tileColumns + column] = normaliser;
      return normaliser < launch_.flatFrom;
    } else {
      return true;
    }
  }

  __device__ void noteDepth(int place, int depth) const {
    if (launch_.outputs.depths == nullptr) return;
    const size_t row = firstRow_ + place / tileColumns;
    launch_.outputs.depths[level_.firstWindow + row * level_.columns + firstColumn_ + place % tileColumns] =
        depth;
  }

  __device__ void keep(int place, int stage, int sum) const {
    const int next = stage + 1;
    if (next < shape_.cascade.stageCount) {
      survivors_.lists[next % 2][atomicAdd(&survivors_.counts[next % 3], 1)] = place;
      return;
    }
    noteDepth(place, next);
    const Outputs& outputs = launch_.outputs;
    const int row = place / tileColumns;
    if (const Counter slot = atomicAdd(outputs.counts, 1); slot < outputs.capacity) {
      outputs.candidates[slot] = {{level_.number, firstRow_ + row, firstColumn_ + place % tileColumns,
                                   shape_.cascade.stages[stage].margin(sum)},
                                  wordOf(row)};
    }
  }

  __device__ void firstStage() const {
    const PlacedView& cascade = shape_.cascade;
    const PlacedStage stage = cascade.stages[0];
    const int column = threadIdx.x % lanesPerWarp;
    const bool inside = column < columnCount();
    for (int row = threadIdx.x / lanesPerWarp, rows = rowCount(); row < rows;
         row += threadsPerTile / lanesPerWarp) {
      const int place = row * tileColumns + column;
      const bool judged = inside && hasContrast(column, row);
      int sum = 0;
      bool passed = false;
      if (judged) {
        sum = cascade.partialSum(windowAt(place), stage, 0, 1);
        passed = cascade.passes(windowAt(place), stage, sum);
      }
      const uint32_t rejected = __ballot_sync(allLanes, judged && !passed);
      if (column == 0) launch_.outputs.words[wordOf(row)] = rejected;
      // Whether the tile's first window is skipped depends on the tiles to its left.
      const uint64_t surelySkipped = skippedWindows(rejected, false) & skippedWindows(rejected, true);
      if (passed && (surelySkipped >> column & 1) == 0) {
        keep(place, 0, sum);
      } else if (inside) {
        noteDepth(place, judged ? 0 : flatWindow);
      }
    }
  }

  __device__ void laterStage(int number, int count) const {
    const PlacedView& cascade = shape_.cascade;
    const PlacedStage stage = cascade.stages[number];
    const int sharers =
        max(1, min(min(lanesPerWarp, stage.endTree - stage.firstTree), threadsPerTile / count));
    const int shift = 31 - __clz(sharers);
    const int team = 1 << shift;
    for (int item = threadIdx.x; item < roundUp(count << shift, lanesPerWarp); item += threadsPerTile) {
      const bool busy = item >> shift < count;
      const int place = busy ? survivors_.lists[number % 2][item >> shift] : 0;
      const int member = item & (team - 1);
      int sum = busy ? cascade.partialSum(windowAt(place), stage, member, team) : 0;
      for (int other = team / 2; other > 0; other /= 2) sum += __shfl_xor_sync(allLanes, sum, other);
      if (!busy || member != 0) continue;
      cascade.passes(windowAt(place), stage, sum) ? keep(place, number, sum) : noteDepth(place, number);
    }
  }

  const Launch& launch_;
  const TiledLevel& level_;
  const TileShape& shape_;
  uint32_t* entries_;
  Survivors& survivors_;
  int firstColumn_;
  int firstRow_;
  int rowPitch_;
};

template <FeatureType type, bool inSharedMemory>
__global__ void __launch_bounds__(threadsPerTile, 8) detectInTiles(const __grid_constant__ Launch launch) {
  extern __shared__ uint32_t sharedTile[];
  __shared__ Survivors survivors;
  Tile<type>(launch, inSharedMemory ? sharedTile : launch.spareTiles + blockIdx.x * launch.tileEntries,
             survivors)
      .run();
}

/// A thread turns a row's rejections into its skips. The grid's second dimension is the level.
__global__ void findSkips(const TiledLevel* levels, Outputs outputs) {
  const TiledLevel level = levels[blockIdx.y];
  const size_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= level.rows) return;
  uint32_t* words = outputs.words + level.firstWord + row * level.wordsPerRow();
  uint64_t skipped = 0;
  for (int i = 0; i < level.wordsPerRow(); ++i) {
    skipped = skippedWindows(words[i], skipped >> tileColumns != 0);
    words[i] = static_cast<uint32_t>(skipped);
    if (outputs.depths == nullptr) continue;
    for (auto bits = static_cast<uint32_t>(skipped); bits != 0; bits &= bits - 1) {
      const int column = i * tileColumns + __ffs(bits) - 1;
      if (column < level.columns)
        outputs.depths[level.firstWindow + row * level.columns + column] = skippedWindow;
    }
  }
}

__global__ void dropSkipped(Outputs outputs, WindowHit* hits) {
  const size_t count = min(outputs.counts[0], Counter{outputs.capacity});
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    const Candidate candidate = outputs.candidates[i];
    if ((outputs.words[candidate.word] >> candidate.hit.column % tileColumns & 1) == 0)
      hits[atomicAdd(outputs.counts + 1, 1)] = candidate.hit;
  }
}

}  // namespace cascade::detection
