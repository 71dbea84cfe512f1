#pragma once

// Each kernel covers a whole batch, and reads the number of keypoints from the GPU, so none waits for the
// host.

#include "features/surf/surf_description.hpp"
#include "gpu/block_work.cuh"

namespace cascade {

inline constexpr int surfThreads = 256;
inline constexpr int surfWarps = surfThreads / lanesPerWarp;

/// An image or a mask, on its way to a SummedImage.
struct SummedPlane {
  Raster source;
  Raster grey;
  uint32_t* sums = nullptr;
  bool isMask = false;
  uint32_t firstOfRows = 0;
  uint32_t firstOfColumns = 0;
};

/// A warp turns a row to grey and writes its running sums.
static __global__ void sumGreyRows(BlockWork<SummedPlane> planes) {
  const SummedPlane plane = planes.itemOfBlock(&SummedPlane::firstOfRows);
  const auto [width, height] = plane.grey.size;
  const int y = (blockIdx.x - plane.firstOfRows) * surfWarps + threadIdx.x / lanesPerWarp;
  if (y > height) return;
  uint32_t sum = 0;
  for (int first = 0; first <= width; first += lanesPerWarp) {
    const int x = first + threadIdx.x % lanesPerWarp;
    uint32_t pixel = 0;
    if (x > 0 && y > 0 && x <= width) {
      pixel = greyOf(plane.source.row(y - 1) + (x - 1) * plane.source.channels, plane.source.channels);
      if (plane.isMask && pixel > 0) pixel = 1;
      plane.grey.row(y - 1)[x - 1] = pixel;
    }
    const uint32_t entry = runningSum(pixel, sum);
    if (x <= width) plane.sums[static_cast<size_t>(y) * (width + 1) + x] = entry;
  }
}

static __global__ void sumGreyColumns(BlockWork<SummedPlane> planes) {
  const auto [plane, x] = planes.shareOfThread(&SummedPlane::firstOfColumns);
  const Size size = plane->grey.size;
  if (static_cast<int>(x) <= size.width) IntegralSweeps{plane->sums, {1, size.width + 1}, size}.column(x, 0);
}

/// An image's keypoints. `count` goes on past `capacity`, so that the host can tell how much room they need.
struct PointList {
  SummedImage image;
  SurfPoint* found = nullptr;
  uint32_t* count = nullptr;
  uint32_t capacity = 0;
  uint32_t kept = 0;  ///< at most so many are described
  SurfPoint* described = nullptr;
  float* descriptors = nullptr;
  uint32_t firstBlock = 0;
  uint32_t blocks = 0;
};

/// A tile's samples, with a rim that serves only as their neighbours.
inline constexpr int peakTile = 32;
inline constexpr int peakTileInside = peakTile - 2;

struct OctaveSearch {
  PeakFinder finder;
  int list = 0;
  int octave = 0;
  Rect searched;  ///< in its first layer, which has the most
  const HessianFilter* filters = nullptr;
  uint32_t firstTile = 0;
};

static __global__ void makeHessianFilters(const OctaveSearch* searches, HessianFilter* filters) {
  const OctaveSearch& search = searches[blockIdx.x];
  filters[blockIdx.x * blockDim.x + threadIdx.x] =
      HessianFilter(search.octave, threadIdx.x, search.finder.image.pitch());
}

/// A thread block goes up through the layers of one tile. The responses never leave shared memory.
static __global__ void __launch_bounds__(surfThreads)
    findPeaks(BlockWork<OctaveSearch> searches, const PointList* lists, int layers) {
  __shared__ float responses[3][peakTile * peakTile];
  const OctaveSearch& search = searches.itemOfBlock(&OctaveSearch::firstTile);
  const SummedImage image = search.finder.image;
  const int tile = blockIdx.x - search.firstTile;
  const int across = divideUp(search.searched.width, peakTileInside);
  const int column = threadIdx.x % peakTile;
  const int x = search.searched.x + tile % across * peakTileInside + column - 1;
  const int top = search.searched.y + tile / across * peakTileInside - 1;
  for (int layer = 0; layer < layers + 2; ++layer) {
    const HessianFilter filter = search.filters[layer];
    for (int row = threadIdx.x / peakTile; row < peakTile; row += surfThreads / peakTile) {
      if (filter.fits(x, image.pixels.size.width) && filter.fits(top + row, image.pixels.size.height))
        responses[layer % 3][row * peakTile + column] =
            filter.response(image.at(filter.cornerOf(x), filter.cornerOf(top + row)));
    }
    if (layer < 2) continue;
    __syncthreads();
    const Rect searched = searchedSamples(image.pixels.size, search.octave, layer - 1);
    const bool isSought =
        column > 0 && column <= peakTileInside && x >= searched.x && x < searched.x + searched.width;
    for (int row = 1 + threadIdx.x / peakTile; isSought && row <= peakTileInside;
         row += surfThreads / peakTile) {
      const int y = top + row;
      if (y < searched.y || y >= searched.y + searched.height) continue;
      const auto at = [&](int back) { return &responses[(layer - back) % 3][row * peakTile + column]; };
      SurfPoint point;
      if (!search.finder.find(search.filters[layer - 1], search.octave, x, y,
                              {{at(2), at(1), at(0)}, peakTile}, point))
        continue;
      const PointList& list = lists[search.list];
      if (const uint32_t place = atomicAdd(list.count, 1U); place < list.capacity) list.found[place] = point;
    }
    __syncthreads();
  }
}

inline constexpr int describingThreads = roundUp(patchSide * patchSide, lanesPerWarp);

/// How many of the list's points come before that one. All threads of the block call it, as those below.
static __device__ uint32_t rankOf(const PointList& list, uint32_t count, uint32_t index) {
  __shared__ uint32_t rank;
  if (threadIdx.x == 0) rank = 0;
  __syncthreads();
  const SurfPoint point = list.found[index];
  uint32_t before = 0;
  for (uint32_t i = threadIdx.x; i < count; i += blockDim.x)
    before += (i < index ? !isStronger(point, list.found[i]) : isStronger(list.found[i], point)) ? 1 : 0;
  if (before > 0) atomicAdd(&rank, before);
  __syncthreads();
  return rank;
}

static __device__ float angleOf(const SummedImage& image, const SurfTables& tables, const SurfPoint& point) {
  __shared__ Wavelet wavelets[waveletCount];
  __shared__ Wavelet sectors[sectorCount];
  __shared__ float angle;
  if (threadIdx.x < waveletCount)
    wavelets[threadIdx.x] = waveletOf(image, point, tables.wavelets[threadIdx.x]);
  __syncthreads();
  if (threadIdx.x < sectorCount) {
    Wavelet sum{0, 0, 0};
    for (const Wavelet& wavelet : wavelets) sum.addIfInSector(wavelet, threadIdx.x);
    sectors[threadIdx.x] = sum;
  }
  __syncthreads();
  if (threadIdx.x == 0) angle = angleOfSectors(sectors);
  __syncthreads();
  return angle;
}

/// A thread makes one pixel of the patch, straight from the image.
static __device__ void describeWindow(const TurnedWindow& window, const SurfTables& tables, bool extended,
                                      float* descriptor) {
  __shared__ uint8_t patch[patchSide * patchSide];
  __shared__ float values[8 * regionCount];
  __shared__ float scale;
  if (threadIdx.x < patchSide * patchSide) {
    const AreaSpan rows(window.side(), threadIdx.x / patchSide);
    const AreaSpan columns(window.side(), threadIdx.x % patchSide);
    TurnedWindow::RowStart next = window.firstRow();
    for (int row = 0; row < rows.first; ++row) next = window.rowAfter(next);
    patch[threadIdx.x] = patchPixel(window.side(), rows, [&](int) {
      const TurnedWindow::RowStart row = next;
      next = window.rowAfter(row);
      return weightedRow(columns, [&](int column) { return window.sample(row, column); });
    });
  }
  __syncthreads();
  const unsigned perRegion = extended ? 8 : 4;
  if (threadIdx.x < regionCount)
    describeRegion(patch, tables, threadIdx.x, extended, values + threadIdx.x * perRegion);
  __syncthreads();
  if (threadIdx.x == 0) scale = unitScale(values, regionCount * perRegion);
  __syncthreads();
  if (threadIdx.x < regionCount * perRegion) descriptor[threadIdx.x] = values[threadIdx.x] * scale;
}

struct Describing {
  const SurfTables* tables = nullptr;
  bool sorts = false;
  bool upright = false;
  bool extended = false;
};

/// A thread block takes one keypoint after another, and writes each at its rank, whatever order they were
/// found in.
static __global__ void __launch_bounds__(describingThreads)
    describePoints(BlockWork<PointList> lists, Describing how) {
  const PointList& list = lists.itemOfBlock(&PointList::firstBlock);
  const uint32_t count = *list.count;
  if (count > list.capacity) return;
  for (uint32_t index = blockIdx.x - list.firstBlock; index < count; index += list.blocks) {
    __syncthreads();
    const size_t place = how.sorts ? rankOf(list, count, index) : index;
    if (place >= list.kept) continue;
    SurfPoint point = list.found[index];
    point.angle = how.upright ? uprightAngle : angleOf(list.image, *how.tables, point);
    if (threadIdx.x == 0) list.described[place] = point;
    describeWindow({list.image.pixels, point, how.upright}, *how.tables, how.extended,
                   list.descriptors + place * (how.extended ? 128 : 64));
  }
}

}  // namespace cascade
