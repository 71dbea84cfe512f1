#pragma once

// The GPU's sliding-window search, for both negative mining and detection. One thread block runs the cascade
// on a tile of up to 32×32 neighbouring windows, after copying that part of the integral image to shared
// memory. Each stage rejects many windows, so the block works in two phases to keep its threads busy.
//
// While many windows are left, `runInLanes` gives each window to one thread: to the lane whose
// number is the shared-memory bank of the window's first entry. A warp thus reads a feature without bank
// conflicts. The last windows are listed, and in `runInTeams` a team of threads shares each one's trees.
//
// The Job, `Scanning` or `Detecting`, supplies Rules, Level, largestStep and firstStage. Its `prepare` and
// `admit` choose the windows that enter, and its `noteRejected` and `noteAccepted` record the results.

#include <cuda_pipeline.h>

#include "gpu/cascade/tile_launch.cuh"
#include "gpu/cascade/undivided_window.hpp"
#include "gpu/runtime/block_work.cuh"
#include "gpu/runtime/instructions.cuh"

namespace cascade {

/// The windows of a tile that are still alive. A window's `place` is its row · `tileColumns` + its lane. The
/// lane is (column + row · the row's pitch) mod 32, so each row is rotated.
struct Survivors {
  uint32_t normalisers[tileColumns * mostTileRows];  ///< by place; at first the sums of squares
  alignas(
      16) uint32_t wanted[mostTileRows][warpsPerTile];  ///< Scanning: each row's columns to admit, by warp
  /// By the stage's parity, lane and warp: a bit for each row whose window that warp has handed on.
  alignas(16) uint32_t rowsOfLane[2][lanesPerWarp][warpsPerTile];
  int counts[3];  ///< they rotate: one for this stage, one for the next, and one that is being cleared
  uint16_t lists[2][mostInTeams];  ///< the places that `runInTeams` works on, by the stage's parity
};

/// An integral image indexed by byte offsets, which saves a shift for each corner.
struct ByteIndexed {
  const uint32_t* first;

  __device__ uint32_t operator[](int bytes) const {
    return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(first) + bytes);
  }
};

/// Of the bits that are set, every second one: from the lowest on, or with `skipsFirst` from the next.
inline __device__ uint32_t everySecond(uint32_t bits, bool skipsFirst) {
  uint32_t parities = bits;
  for (int shift = 1; shift < 32; shift *= 2) parities ^= parities << shift;
  return bits & (skipsFirst ? ~parities : parities);
}

struct Verdict {
  bool passes = false;
  int sum = 0;
};

template <FeatureType type, class Job>
class Tile {
 public:
  using Level = typename Job::Level;
  using Rules = typename Job::Rules;

  __device__ Tile(const TileLaunch<Job>& launch, const Job& job, uint32_t* entries, Survivors& survivors)
      : launch_(launch),
        job_(job),
        level_(
            itemOfBlockByWarp<Level>(launch.levels, launch.levelCount, &Level::firstTile, launch.firstTile)),
        step_(Job::largestStep == 1 || launch.firstTile + blockIdx.x < launch.tilesOfStepOne ? 1 : 2),
        shape_(launch.shapes[step_ - 1]),
        entries_(entries),
        survivors_(survivors) {
    const int index = launch.firstTile + blockIdx.x - level_.firstTile;
    firstColumn_ = index % level_.tilesAcross() * tileColumns;
    firstRow_ = index / level_.tilesAcross() * shape_.rows;
    columnCount_ = min(tileColumns, level_.columns - firstColumn_);
    rowCount_ = min(shape_.rows, level_.rows - firstRow_);
    rowPitch_ = step_ * shape_.layout.y;
  }

  /// A tile that is too large for shared memory lies in global memory instead, in `spareTiles`.
  template <bool inSharedMemory>
  __device__ void run() {
    if (threadIdx.x < 3) survivors_.counts[threadIdx.x] = 0;
    copyEntries<inSharedMemory>();
    if constexpr (type == FeatureType::haar) noteSquares();
    job_.prepare(*this, survivors_.wanted);
    __pipeline_wait_prior(0);
    __syncthreads();
    admit();
    int stage = Job::firstStage;
    if constexpr (type == FeatureType::haar) {
      for (; stage < launch_.leading.count && hasMany(stage); ++stage) runInLanes<true>(stage);
    }
    if (stage >= launch_.leading.count) {
      for (; stage < stageCount() && hasMany(stage); ++stage) runInLanes<false>(stage);
    }
    if (stage < stageCount() && warp() == 0) listSurvivors(stage);
    while (stage < stageCount() && runInTeams(stage)) ++stage;
  }

  __device__ static int lane() { return threadIdx.x % lanesPerWarp; }
  __device__ static int warp() { return threadIdx.x / lanesPerWarp; }
  __device__ const Level& level() const { return level_; }
  __device__ const PlacedView& cascade() const { return shape_.cascade; }
  __device__ int firstColumn() const { return firstColumn_; }
  __device__ int firstRow() const { return firstRow_; }
  __device__ static int rowOf(int place) { return static_cast<unsigned>(place) / tileColumns; }
  __device__ int columnOf(int place) const { return (place - rowOf(place) * rowPitch_) & (tileColumns - 1); }
  __device__ bool isInLevel(int place) const { return columnOf(place) < columnCount_; }

  /// A bit for each column of the row in which `holds` is true. The whole warp must call this.
  __device__ uint32_t columnsWhere(bool holds, int row) const {
    const uint32_t lanes = __ballot_sync(allLanes, holds);
    return __funnelshift_r(lanes, lanes, row * rowPitch_);
  }

  /// Computes and stores a window's variance normaliser or, with `skipsDivision`, roughly its inverse. Call
  /// this once, before the window is judged.
  __device__ float normalise(int place) const {
    if constexpr (type == FeatureType::lbp) return 0;
    const uint32_t squares = survivors_.normalisers[place];
    float normaliser = 0;
    if constexpr (skipsDivision) {
      const Rect box = contrastBox(cascade().window);
      const uint64_t sum = boxSum(ByteIndexed{tableOf(place)}, cascade().contrastCorners);
      const auto squared =
          static_cast<float>(uint64_t{squares} * static_cast<uint32_t>(box.width * box.height) - sum * sum);
      if (squared != 0) normaliser = roughInverseRoot(squared);
    } else {
      normaliser = exactNormaliser(place, squares);
    }
    survivors_.normalisers[place] = __float_as_uint(normaliser);
    return normaliser;
  }

  __device__ Verdict judge(int place, const PlacedStage& stage) const {
    const auto window = quickWindowAt(place);
    int sum = cascade().partialSum(window, stage, 0, 1);
    // Setting the sum to the pass mark makes `passes` evaluate the stage again, by the exact rules.
    if (isInDoubt(window)) sum = stage.mark;
    return {passes(place, stage, sum), sum};
  }

 private:
  static constexpr bool skipsDivision = type == FeatureType::haar && std::is_same_v<Rules, TrainingRules>;

  __device__ int stageCount() const { return shape_.cascade.stageCount; }
  __device__ const PlacedStump& leading(int node) const { return launch_.leading.nodes[step_ - 1][node]; }
  __device__ const uint32_t* tableOf(int place) const {
    return entries_ + rowOf(place) * rowPitch_ + columnOf(place);
  }
  __device__ float normaliserOf(int place) const { return __uint_as_float(survivors_.normalisers[place]); }

  __device__ float exactNormaliser(int place, uint32_t squares) const {
    const uint32_t sum = boxSum(ByteIndexed{tableOf(place)}, cascade().contrastCorners);
    return Rules::normaliser(contrast(contrastBox(cascade().window), sum, squares));
  }

  __device__ auto quickWindowAt(int place) const {
    if constexpr (type == FeatureType::lbp) {
      return LbpWindow<ByteIndexed>{cascade().lbp, {tableOf(place)}};
    } else if constexpr (skipsDivision) {
      return UndividedWindow<ByteIndexed>{cascade().haar, {tableOf(place)}, normaliserOf(place)};
    } else {
      return HaarWindow<Rules, ByteIndexed>{cascade().haar, {tableOf(place)}, normaliserOf(place)};
    }
  }

  /// The exact decision, given the stage's fixed-point sum.
  __device__ bool passes(int place, const PlacedStage& stage, int sum) const {
    if constexpr (skipsDivision) {
      if (stage.isClear(sum)) return sum > stage.mark;
      const float normaliser = exactNormaliser(place, squaresAt(columnOf(place), rowOf(place)));
      return cascade().passes(HaarWindow<Rules, ByteIndexed>{cascade().haar, {tableOf(place)}, normaliser},
                              stage, sum);
    } else {
      return cascade().passes(quickWindowAt(place), stage, sum);
    }
  }

  __device__ bool isInDoubt(const auto& window) const {
    if constexpr (skipsDivision) {
      return window.closest <= shape_.tolerance;
    } else {
      return false;
    }
  }

  /// Runs a stage of stumps on the next `count` windows of each lane together, so that a node is fetched once
  /// for all of them. Moves their bits from `rows` to `passed`, or to `unsure` if rounding could decide.
  template <int count, bool isLeading>
  __device__ void sift(uint32_t& rows, int number, const PlacedStage& stage, uint32_t& passed,
                       uint32_t& unsure) const {
    uint32_t bits[count];
    int places[count];
    decltype(quickWindowAt(0)) windows[count];
    for (int i = 0; i < count; ++i) {
      const int row = highestBit(rows | 1);
      bits[i] = rows & 1U << row;
      places[i] = row * tileColumns + lane();
      __builtin_assume(rowOf(places[i]) == row);
      windows[i] = quickWindowAt(places[i]);
      rows ^= bits[i];
    }
    int sums[count] = {};
#pragma unroll 1
    for (int node = stage.firstNode; node < stage.endNode; ++node) {
      const auto [left, right] = isLeading ? leading(node).leaf : cascade().branches[node].leaf;
      const auto add = [&](const auto& test) {
        for (int i = 0; i < count; ++i) sums[i] += windows[i].goesLeft(test) ? left : right;
      };
      if constexpr (type == FeatureType::lbp) {
        add(node);
      } else {
        // The same call several times, on purpose: in each inlined copy the compiler knows which corners to
        // load.
        using enum PlacedStump::Boxes;
        const PlacedStump& stump = leading(isLeading ? node : 0);
        HaarTest test = isLeading ? HaarTest{{stump.boxes[0], stump.boxes[1]},
                                             {stump.weights[0], stump.weights[1]},
                                             stump.threshold}
                                  : cascade().haar[node];
        if (isLeading ? stump.kind == three : test.weights[2] != 0) {
          add(cascade().haar[node]);
        } else if (isLeading ? stump.kind == sharingASide : test.sharesSide()) {
          test.boxes[1].origin = test.boxes[0].origin;
          test.boxes[1].alongWidth = test.boxes[0].alongWidth;
          add(test);
        } else {
          add(test);
        }
      }
    }
    for (int i = 0; i < count; ++i) {
      if (isInDoubt(windows[i]) || !stage.isClear(sums[i])) {
        unsure |= bits[i];
      } else if (sums[i] > stage.mark) {
        passed |= bits[i];
      } else if (bits[i] != 0) {
        job_.noteRejected(*this, places[i], number);
      }
    }
  }

  template <bool isLeading>
  __device__ void siftAll(uint32_t& rows, int number, const PlacedStage& stage, uint32_t& passed,
                          uint32_t& unsure) const {
    const auto hasTurns = [&](int turns) { return __any_sync(allLanes, __popc(rows) >= turns); };
    while (isLeading && hasTurns(4)) sift<4, isLeading>(rows, number, stage, passed, unsure);
    while (hasTurns(2)) sift<2, isLeading>(rows, number, stage, passed, unsure);
    if (hasTurns(1)) sift<1, isLeading>(rows, number, stage, passed, unsure);
  }

  __device__ const uint32_t* source(IntegralLayout layout) const {
    return launch_.tables + level_.firstEntry + layout.at(0, firstRow_ * step_) + firstColumn_ * step_;
  }

  template <bool inSharedMemory>
  __device__ void copyEntries() const {
    step_ == 1 ? copyPieces<inSharedMemory, uint4>() : copyPieces<inSharedMemory, uint32_t>();
    __pipeline_commit();
  }

  /// Copies the tile's part of the integral image. A level's rows are padded, so their last piece is whole.
  template <bool inSharedMemory, class Piece>
  __device__ void copyPieces() const {
    constexpr int entries = sizeof(Piece) / sizeof(uint32_t);
    constexpr int threadsAcross = entries == 1 ? lanesPerWarp : 16;
    constexpr int rowsAtOnce = threadsPerTile / threadsAcross;
    const IntegralLayout layout = level_.layout;
    const int width = (columnCount_ - 1) * step_ + cascade().window.width + 1;
    const int height = (rowCount_ - 1) * step_ + cascade().window.height + 1;
    const int top = threadIdx.x / threadsAcross;
    for (int plane = 0; plane < (shape_.layout.tilted != 0 ? 2 : 1); ++plane) {
      for (int x = threadIdx.x % threadsAcross * entries; x < width; x += threadsAcross * entries) {
        const uint32_t* from = source(layout) + plane * layout.tilted + layout.at(x, top);
        uint32_t* to = entries_ + plane * shape_.layout.tilted + top * shape_.layout.y +
                       (entries == 1 ? dealtColumn(x, shape_.pitch) : x);
#pragma unroll 4
        for (int y = top; y < height; y += rowsAtOnce) {
          if constexpr (inSharedMemory) {
            __pipeline_memcpy_async(to, from, sizeof(Piece));
          } else {
            *reinterpret_cast<Piece*>(to) = *reinterpret_cast<const Piece*>(from);
          }
          from += layout.at(0, rowsAtOnce);
          to += rowsAtOnce * shape_.layout.y;
        }
      }
    }
  }

  /// A window's sum of squares is read once, so it comes straight from global memory.
  __device__ uint32_t squaresAt(int column, int row) const {
    const IntegralLayout layout = level_.layout;
    const Rect box = contrastBox(cascade().window);
    const ReadOnlyWords squares{source(layout)};
    const int top = layout.squares + box.x + column * step_ + (box.y + row * step_) * layout.y;
    const int bottom = top + box.height * layout.y;
    return squares[top] - squares[top + box.width] - squares[bottom] + squares[bottom + box.width];
  }

  __device__ void noteSquares() const {
    constexpr int rowsAtOnce = mostTileRows / 2 / warpsPerTile;
    for (int first = warp(); first < rowCount_; first += rowsAtOnce * warpsPerTile) {
      uint32_t sums[rowsAtOnce];
      for (int i = 0; i < rowsAtOnce; ++i)
        sums[i] = squaresAt(min(lane(), columnCount_ - 1), min(first + i * warpsPerTile, rowCount_ - 1));
      for (int i = 0; i < rowsAtOnce; ++i) {
        const int row = first + i * warpsPerTile;
        survivors_.normalisers[row * tileColumns + ((lane() + row * rowPitch_) & (tileColumns - 1))] =
            sums[i];
      }
    }
  }

  /// Returns the row's bit for a window that has stages left, or else reports the window as accepted.
  __device__ uint32_t handOn(int place, int passed, int sum) const {
    if (passed < stageCount()) return 1U << rowOf(place);
    job_.noteAccepted(*this, place, sum);
    return 0;
  }

  __device__ void admit() const {
    const PlacedStage first = Job::firstStage > 0 ? cascade().stages[0] : PlacedStage();
    uint32_t kept = 0;
    for (int row = warp(); __any_sync(allLanes, row < rowCount_); row += warpsPerTile) {
      const int place = row * tileColumns + lane();
      const Verdict verdict = job_.admit(*this, survivors_.wanted[row], place, first);
      if (verdict.passes) kept |= handOn(place, Job::firstStage, verdict.sum);
    }
    survivors_.rowsOfLane[Job::firstStage][lane()][warp()] = kept;
  }

  __device__ uint32_t rowsBefore(int number) const {
    uint32_t rows = 0;
    for (const uint32_t ofWarp : survivors_.rowsOfLane[number & 1][lane()]) rows |= ofWarp;
    return rows;
  }

  /// Waits for the stage before. Returns whether too many windows have come through for `runInTeams`.
  __device__ bool hasMany(int number) const {
    __syncthreads();
    return __any_sync(allLanes, warpSum(__popc(rowsBefore(number))) > mostInTeams);
  }

  /// Runs a stage with one thread for each window.
  template <bool isLeading>
  __device__ void runInLanes(int number) const {
    // The warps take a lane's windows in turn. Which warp starts varies from block to block.
    static_assert(warpsPerTile == 4);
    const unsigned turn = warp() + blockIdx.x;
    uint32_t rows = everySecond(everySecond(rowsBefore(number), (turn & 1) != 0), (turn & 2) != 0);
    const PlacedStage stage = isLeading ? launch_.leading.stages[number] : cascade().stages[number];
    uint32_t kept = 0;
    uint32_t rest = 0;
    if (isLeading || (stage.stumpsOnly && number + 1 < stageCount()))
      siftAll<isLeading>(rows, number, stage, kept, rest);
    for (rest |= rows; rest != 0; rest &= rest - 1) {
      const int place = (__ffs(rest) - 1) * tileColumns + lane();
      if (const Verdict verdict = judge(place, stage); verdict.passes) {
        kept |= isLeading ? rest & -rest : handOn(place, number + 1, verdict.sum);
      } else {
        job_.noteRejected(*this, place, number);
      }
    }
    survivors_.rowsOfLane[~number & 1][lane()][warp()] = kept;
  }

  /// One warp prepares the first call of `runInTeams`.
  __device__ void listSurvivors(int number) const {
    uint32_t rows = rowsBefore(number);
    uint32_t count = 0;
    uint32_t slot = runningSum(__popc(rows), count);
    for (; rows != 0; rows &= rows - 1)
      survivors_.lists[number % 2][--slot] = (__ffs(rows) - 1) * tileColumns + lane();
    if (lane() == 0) survivors_.counts[number % 3] = count;
  }

  /// Runs a stage on the listed windows, with a team of threads for each. Returns false if none is left.
  __device__ bool runInTeams(int number) const {
    __syncthreads();
    const int count = survivors_.counts[number % 3];
    if (count == 0) return false;
    if (threadIdx.x == 0) survivors_.counts[(number + 2) % 3] = 0;
    const PlacedStage stage = cascade().stages[number];
    // A team's size is a power of two up to 32: the threads per window rounded down, or the trees rounded up,
    // whichever is less.
    const int shift = min(__clz(count - 1) - __clz(threadsPerTile - 1),
                          32 - __clz(min(max(stage.endTree - stage.firstTree, 1), lanesPerWarp) - 1));
    const int team = 1 << shift;
    if (warp() * lanesPerWarp >= count << shift) return true;
    const bool busy = static_cast<int>(threadIdx.x >> shift) < count;
    const int place = busy ? survivors_.lists[number % 2][threadIdx.x >> shift] : 0;
    const int member = threadIdx.x & (team - 1);
    const auto window = quickWindowAt(place);
    int sum = busy ? cascade().partialSum(window, stage, member, team) : 0;
    for (int other = team / 2; other > 0; other /= 2) sum += __shfl_xor_sync(allLanes, sum, other);
    if (skipsDivision && __any_sync(allLanes, isInDoubt(window))) sum = stage.mark;
    if (!busy || member != 0) return true;
    if (const int next = number + 1; !passes(place, stage, sum)) {
      job_.noteRejected(*this, place, number);
    } else if (next == stageCount()) {
      job_.noteAccepted(*this, place, sum);
    } else {
      survivors_.lists[next % 2][atomicAdd(&survivors_.counts[next % 3], 1)] = place;
    }
    return true;
  }

  const TileLaunch<Job>& launch_;
  const Job& job_;
  const Level& level_;
  int step_;
  const TileShape& shape_;
  uint32_t* entries_;
  Survivors& survivors_;
  int firstColumn_;
  int firstRow_;
  int columnCount_;
  int rowCount_;
  int rowPitch_;
};

template <FeatureType type, bool inSharedMemory, class Job>
__global__ void __launch_bounds__(threadsPerTile, 8)
    runTiles(const __grid_constant__ TileLaunch<Job> launch, const __grid_constant__ Job job) {
  extern __shared__ __align__(sizeof(uint4)) uint32_t sharedTile[];
  __shared__ Survivors survivors;
  uint32_t* entries = inSharedMemory ? sharedTile : launch.spareTiles + blockIdx.x * launch.tileEntries;
  Tile<type, Job>(launch, job, entries, survivors).template run<inSharedMemory>();
}

}  // namespace cascade
