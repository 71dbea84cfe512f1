#pragma once

// The GPU's kernels for the orientations and descriptors of SURF keypoints.

#include "gpu/features/surf_detection_kernels.cuh"

namespace cascade {

/// Some rows of a keypoint's patch. Windows differ in area by a factor of 500, so large ones are shared out.
struct PatchPiece {
  uint32_t list;
  uint32_t place;
  uint16_t top;
  uint16_t bottom;
};

/// The pieces of a whole batch, in any order.
struct PieceQueue {
  PatchPiece* pieces = nullptr;
  uint32_t* count = nullptr;
  uint32_t* taken = nullptr;
};

/// The rows of a window that a block holds the sums of.
inline constexpr int pieceRows = 96;
/// Larger pieces keep a single image waiting for the last, and smaller ones spend more time on their plans.
inline constexpr int pieceSamples = 16'000;

struct Describing {
  const SurfTables* tables = nullptr;
  PieceQueue queue;
  bool sorts = false;
  bool upright = false;
  bool extended = false;
};

inline constexpr int orientingWarps = 2;

/// The rank of point `index` by strength. All lanes of the warp must call this, and `angleOf` too.
static __device__ uint32_t rankOf(const SurfPoint* points, uint32_t count, uint32_t index) {
  const SurfPoint point = points[index];
  uint32_t before = 0;
  // The responses nearly always decide, and without a branch several are loaded at once.
  uint32_t ties = 0;
#pragma unroll 8
  for (uint32_t i = threadIdx.x % lanesPerWarp; i < count; i += lanesPerWarp) {
    before += points[i].response > point.response ? 1 : 0;
    ties += points[i].response == point.response && i != index ? 1 : 0;
  }
  for (uint32_t i = threadIdx.x % lanesPerWarp; ties > 0 && i < count; i += lanesPerWarp) {
    if (points[i].response == point.response)
      before += (i < index ? !isStronger(point, points[i]) : isStronger(points[i], point)) ? 1 : 0;
  }
  uint32_t total = 0;
  runningSum(before, total);
  return total;
}

static __device__ float angleOf(const SummedImage& image, const SurfTables& tables, const SurfPoint& point) {
  struct Sample {
    Wavelet wavelet;
    int degrees;
  };
  __shared__ Sample samplesOfWarps[orientingWarps][waveletCount];
  __shared__ Wavelet sectorsOfWarps[orientingWarps][sectorCount];
  auto& samples = samplesOfWarps[threadIdx.x / lanesPerWarp];
  auto& sectors = sectorsOfWarps[threadIdx.x / lanesPerWarp];
  const int lane = threadIdx.x % lanesPerWarp;
  for (int i = lane; i < waveletCount; i += lanesPerWarp) {
    const Wavelet wavelet = waveletOf(image, point, tables.wavelets[i]);
    samples[i] = {wavelet, wavelet.degrees()};
  }
  __syncwarp();
  constexpr int sectorsOfALane = divideUp(sectorCount, lanesPerWarp);
  Wavelet sums[sectorsOfALane] = {};
  for (const auto [wavelet, degrees] : samples) {
    for (int i = 0; i < sectorsOfALane; ++i) {
      if (isInSector(degrees, lane + i * lanesPerWarp))
        sums[i] = {sums[i].right + wavelet.right, sums[i].up + wavelet.up};
    }
  }
  for (int i = 0; i < sectorsOfALane; ++i) {
    if (lane + i * lanesPerWarp < sectorCount) sectors[lane + i * lanesPerWarp] = sums[i];
  }
  __syncwarp();
  return angleOfSectors([&](int sector) { return sectors[sector]; });
}

/// Divides a patch into pieces. All lanes of the warp must call it.
static __device__ void queuePieces(PieceQueue queue, uint32_t list, uint32_t place, int side) {
  // Spans overlap their neighbours by less than a row at each end.
  const int windowRows = min(pieceRows - 2, pieceSamples / side);
  const int count = divideUp(patchSide, clamped(windowRows * patchSide / side, 1, patchSide));
  const int lane = threadIdx.x % lanesPerWarp;
  const uint32_t first = __shfl_sync(allLanes, lane == 0 ? atomicAdd(queue.count, count) : 0, 0);
  const auto topOf = [&](int piece) { return static_cast<uint16_t>(piece * patchSide / count); };
  if (lane < count) queue.pieces[first + lane] = {list, place, topOf(lane), topOf(lane + 1)};
}

/// A warp takes one keypoint after another, and writes each at its rank, whatever order they were found in.
static __global__ void __launch_bounds__(orientingWarps* lanesPerWarp)
    orientPoints(BlockWork<PointList> lists, Describing how) {
  const uint32_t number = &lists.itemOfBlock(&PointList::firstBlock) - lists.items;
  const PointList list = lists.items[number];
  const uint32_t count = *list.count;
  if (count > list.capacity) return;
  for (uint32_t index = (blockIdx.x - list.firstBlock) * orientingWarps + threadIdx.x / lanesPerWarp;
       index < count; index += list.blocks * orientingWarps) {
    const uint32_t place = how.sorts ? rankOf(inGlobalMemory(list.found), count, index) : index;
    if (place >= list.kept) continue;
    SurfPoint point = list.found[index];
    point.angle = how.upright ? uprightAngle : angleOf(list.image, *how.tables, point);
    if (threadIdx.x % lanesPerWarp == 0) list.described[place] = point;
    queuePieces(how.queue, number, place, TurnedWindow::sideAround(point));
  }
}

/// One row of a window that suits fixed point, summed over a span of its columns.
static __device__ float sumOfRow(const TurnedWindow& window, TurnedWindow::Vector row,
                                 const AreaSpan& columns, ReadOnlyWords quads) {
  const auto quadAt = [&](int x, int y) { return quads[quadIndex(x, y, window.image().width)]; };
  FixedCoordinate x = FixedCoordinate::of(row.x, window.step().x, columns.first);
  FixedCoordinate y = FixedCoordinate::of(row.y, window.step().y, columns.first);
  const int64_t stepX = FixedCoordinate::of(0, window.step().x, 1).value;
  const int64_t stepY = FixedCoordinate::of(0, window.step().y, 1).value;
  const auto sumBy = [&](auto sample) {
    return weightedRow(columns, [&](int) {
      const float value = sample();
      x.value += stepX;
      y.value += stepY;
      return value;
    });
  };
  const int last = columns.count - 1;
  // Without a branch for each sample, several loads are in flight together.
  if (window.isInside(x, y) &&
      window.isInside(FixedCoordinate{x.value + last * stepX}, FixedCoordinate{y.value + last * stepY}))
    return sumBy([&] { return bilinear(quadAt(x.whole(), y.whole()), x.fraction(), y.fraction()); });
  return sumBy([&] { return window.sample(x, y, quadAt); });
}

/// The same for any window.
static __device__ __noinline__ float sumOfAnyRow(TurnedWindow window, TurnedWindow::Vector row,
                                                 AreaSpan columns, ReadOnlyWords quads) {
  const auto quadAt = [&](int x, int y) { return quads[quadIndex(x, y, window.image().width)]; };
  return weightedRow(columns,
                     [&](int column) { return window.sampleOfRow<RealCoordinate>(row, column, quadAt); });
}

/// The sampling geometry that all threads of a block share for a piece.
struct PiecePlan {
  TurnedWindow window;
  AreaSpan spans[patchSide];
  TurnedWindow::Vector starts[pieceRows];
  const uint32_t* quads;
  uint8_t* pixels;
  int top;     ///< in the patch
  int height;  ///< likewise, or 0 when the queue is empty
  int rows;    ///< of the window

  /// All lanes of one warp call it.
  __device__ void takeNext(const PointList* lists, Describing how) {
    const int lane = threadIdx.x;
    const uint32_t ticket = __shfl_sync(allLanes, lane == 0 ? atomicAdd(how.queue.taken, 1) : 0, 0);
    if (ticket >= *how.queue.count) {
      if (lane == 0) height = 0;
      return;
    }
    const PatchPiece piece = how.queue.pieces[ticket];
    const PointList& list = lists[piece.list];
    const TurnedWindow own(list.image.pixels.size, list.described[piece.place], how.upright);
    if (lane < patchSide) spans[lane] = AreaSpan(own.side(), lane);
    __syncwarp();
    if (lane > 0) return;
    window = own;
    quads = list.quads;
    pixels = list.patches + (size_t{piece.place} * patchSide + piece.top) * patchSide;
    top = piece.top;
    height = piece.bottom - piece.top;
    const int first = spans[piece.top].first;
    const int count = spans[piece.bottom - 1].first + spans[piece.bottom - 1].count - first;
    rows = count;
    TurnedWindow::Vector start = own.firstRow();
    for (int row = 0; row < first; ++row) start = own.rowAfter(start);
    for (int row = 0; row < min(count, pieceRows); ++row, start = own.rowAfter(start)) starts[row] = start;
  }
};

inline constexpr int samplingThreads = 128;

/// A block takes one piece after another. Its threads sum the window along rows, neighbours taking
/// neighbouring rows so that their loads share cache lines, and then add those sums down the columns.
static __global__ void __launch_bounds__(samplingThreads, 1024 / samplingThreads)
    samplePatches(const PointList* lists, Describing how) {
  __shared__ alignas(PiecePlan) char planBytes[sizeof(PiecePlan)];  // shared memory takes no initialisers
  __shared__ float rowSums[patchSide * pieceRows];
  auto& plan = *reinterpret_cast<PiecePlan*>(planBytes);
  for (;; __syncthreads()) {
    if (threadIdx.x < lanesPerWarp) plan.takeNext(lists, how);
    __syncthreads();
    if (plan.height == 0) return;
    const TurnedWindow window = plan.window;
    const ReadOnlyWords quads{plan.quads};
    const int rows = plan.rows;
    if (rows > pieceRows) {
      // A single row of the patch, which is too high for shared memory.
      if (threadIdx.x >= patchSide) continue;
      TurnedWindow::Vector next = plan.starts[0];
      plan.pixels[threadIdx.x] = patchPixel(window.side(), plan.spans[plan.top], [&](int) {
        const TurnedWindow::Vector row = next;
        next = window.rowAfter(row);
        return sumOfAnyRow(window, row, plan.spans[threadIdx.x], quads);
      });
      continue;
    }
    const bool isFixed = window.suitsFixedPoint();
    const float perRow = 1.F / rows;  // spares each turn a division
    for (int i = threadIdx.x; i < patchSide * rows; i += samplingThreads) {
      const int x = static_cast<int>((i + 0.5F) * perRow);
      const TurnedWindow::Vector row = plan.starts[i - x * rows];
      const AreaSpan columns = plan.spans[x];
      rowSums[i] = isFixed ? sumOfRow(window, row, columns, quads) : sumOfAnyRow(window, row, columns, quads);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < patchSide * plan.height; i += samplingThreads) {
      const AreaSpan span = plan.spans[plan.top + i / patchSide];
      const float* sums = rowSums + i % patchSide * rows + span.first - plan.spans[plan.top].first;
      plan.pixels[i] = patchPixel(window.side(), span, [&](int row) { return sums[row]; });
    }
  }
}

inline constexpr int patchesOfABlock = 4;

/// A thread sums one region of a patch.
static __global__ void __launch_bounds__(patchesOfABlock* regionCount)
    describePatches(BlockWork<PointList> lists, Describing how) {
  __shared__ float valuesOfPatches[patchesOfABlock][8 * regionCount];
  const PointList& list = lists.itemOfBlock(&PointList::firstBlock);
  if (*list.count > list.capacity) return;
  const uint32_t count = min(*list.count, list.kept);
  const int region = threadIdx.x % regionCount;
  const int perRegion = how.extended ? 8 : 4;
  const int length = regionCount * perRegion;
  float* values = valuesOfPatches[threadIdx.x / regionCount];
  for (size_t first = (blockIdx.x - list.firstBlock) * patchesOfABlock; first < count;
       first += list.blocks * patchesOfABlock) {
    const size_t place = first + threadIdx.x / regionCount;
    if (place < count) {
      describeRegion(list.patches + place * patchSide * patchSide, *how.tables, region, how.extended,
                     values + region * perRegion);
    }
    __syncwarp();
    if (place < count) {
      const float scale = unitScale(values, length);
      for (int i = region; i < length; i += regionCount)
        list.descriptors[place * length + i] = values[i] * scale;
    }
    __syncwarp();
  }
}

}  // namespace cascade
