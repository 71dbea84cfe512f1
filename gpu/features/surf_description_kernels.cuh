#pragma once

// The GPU's kernels for the orientations and descriptors of SURF keypoints.

#include "gpu/features/surf_detection_kernels.cuh"

namespace cascade {

struct Describing {
  const SurfTables* tables = nullptr;
  bool sorts = false;
  bool upright = false;
  bool extended = false;
};

inline constexpr int orientingWarps = 2;

/// The rank of point `index` by strength. All lanes of the warp must call this, and `angleOf` too.
static __device__ uint32_t rankOf(const SurfPoint* points, uint32_t count, uint32_t index) {
  const SurfPoint point = points[index];
  uint32_t before = 0;
  for (uint32_t i = threadIdx.x % lanesPerWarp; i < count; i += lanesPerWarp)
    before += (i < index ? !isStronger(point, points[i]) : isStronger(points[i], point)) ? 1 : 0;
  uint32_t total = 0;
  runningSum(before, total);
  return total;
}

static __device__ float angleOf(const SummedImage& image, const SurfTables& tables, const SurfPoint& point) {
  __shared__ Wavelet waveletsOfWarps[orientingWarps][waveletCount];
  __shared__ Wavelet sectorsOfWarps[orientingWarps][sectorCount];
  auto& wavelets = waveletsOfWarps[threadIdx.x / lanesPerWarp];
  auto& sectors = sectorsOfWarps[threadIdx.x / lanesPerWarp];
  const int lane = threadIdx.x % lanesPerWarp;
  for (int i = lane; i < waveletCount; i += lanesPerWarp)
    wavelets[i] = waveletOf(image, point, tables.wavelets[i]);
  __syncwarp();
  constexpr int sectorsOfALane = divideUp(sectorCount, lanesPerWarp);
  Wavelet sums[sectorsOfALane] = {};
  for (const Wavelet wavelet : wavelets) {
    for (int i = 0; i < sectorsOfALane; ++i) sums[i].addIfInSector(wavelet, lane + i * lanesPerWarp);
  }
  for (int i = 0; i < sectorsOfALane; ++i) {
    if (lane + i * lanesPerWarp < sectorCount) sectors[lane + i * lanesPerWarp] = sums[i];
  }
  __syncwarp();
  return angleOfSectors(sectors);
}

/// A warp takes one keypoint after another, and writes each at its rank, whatever order they were found in.
static __global__ void __launch_bounds__(orientingWarps* lanesPerWarp)
    orientPoints(BlockWork<PointList> lists, Describing how) {
  const PointList list = lists.itemOfBlock(&PointList::firstBlock);
  const uint32_t count = *list.count;
  if (count > list.capacity) return;
  for (uint32_t index = (blockIdx.x - list.firstBlock) * orientingWarps + threadIdx.x / lanesPerWarp;
       index < count; index += list.blocks * orientingWarps) {
    const uint32_t place = how.sorts ? rankOf(inGlobalMemory(list.found), count, index) : index;
    if (place >= list.kept) continue;
    SurfPoint point = list.found[index];
    point.angle = how.upright ? uprightAngle : angleOf(list.image, *how.tables, point);
    if (threadIdx.x % lanesPerWarp == 0) list.described[place] = point;
  }
}

/// The threads that a block needs to cover the descriptor's patch in `turns` passes.
constexpr int describingThreads(int turns) {
  return roundUp(divideUp(patchSide * patchSide, turns), lanesPerWarp);
}

/// The sampling geometry that all pixels of a keypoint's patch share.
struct PatchPlan {
  TurnedWindow window;
  AreaSpan spans[patchSide];
  TurnedWindow::RowStart starts[patchSide];  ///< of each span's first row

  __device__ void plan(const TurnedWindow& given, int span) {
    if (span == 0) window = given;
    spans[span] = AreaSpan(given.side(), span);
    TurnedWindow::RowStart start = given.firstRow();
    for (int row = spans[span].first; row > 0; --row) start = given.rowAfter(start);
    starts[span] = start;
  }

  __device__ int pixelAt(int x, int y, ReadOnlyWords quads) const {
    const TurnedWindow own = window;
    const AreaSpan columns = spans[x];
    TurnedWindow::RowStart next = starts[y];
    return patchPixel(own.side(), AreaSpan(spans[y]), [&](int) {
      const TurnedWindow::RowStart row = next;
      next = own.rowAfter(row);
      return weightedRow(columns, [&](int column) { return own.sample(row, column, quads); });
    });
  }
};

/// All lanes of one warp call it.
static __device__ void describePatch(const uint8_t* patch, Describing how, float* descriptor) {
  __shared__ float values[8 * regionCount];
  const int lane = threadIdx.x % lanesPerWarp;
  const int perRegion = how.extended ? 8 : 4;
  if (lane < regionCount) describeRegion(patch, *how.tables, lane, how.extended, values + lane * perRegion);
  __syncwarp();
  const float scale = unitScale(values, regionCount * perRegion);
  for (int i = lane; i < regionCount * perRegion; i += lanesPerWarp) descriptor[i] = values[i] * scale;
}

/// A block describes keypoints in turn. Its first warp plans the next while its second finishes the last.
template <int turns, int threads = describingThreads(turns)>
__global__ void __launch_bounds__(threads, 2 * turns)
    describePoints(BlockWork<PointList> lists, Describing how) {
  __shared__ alignas(PatchPlan) char planBytes[sizeof(PatchPlan)];  // shared memory takes no initialisers
  __shared__ uint8_t patch[patchSide * patchSide];
  auto& plan = *reinterpret_cast<PatchPlan*>(planBytes);
  const PointList& list = lists.itemOfBlock(&PointList::firstBlock);
  if (*list.count > list.capacity) return;
  const uint32_t count = min(*list.count, list.kept);
  const ReadOnlyWords quads{list.quads};
  for (size_t index = blockIdx.x - list.firstBlock; index < count; index += list.blocks) {
    if (threadIdx.x < patchSide)
      plan.plan({list.image.pixels, list.described[index], how.upright}, threadIdx.x);
    __syncthreads();
    for (int i = threadIdx.x; i < patchSide * patchSide; i += threads)
      patch[i] = plan.pixelAt(i % patchSide, i / patchSide, quads);
    __syncthreads();
    if (threadIdx.x / lanesPerWarp == 1)
      describePatch(patch, how, list.descriptors + index * (how.extended ? 128 : 64));
  }
}

}  // namespace cascade
