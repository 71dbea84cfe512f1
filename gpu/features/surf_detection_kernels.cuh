#pragma once

// The GPU's kernels for SURF keypoint detection. Each covers a whole batch, and reads the number of keypoints
// from GPU memory, so none waits for the host.

#include "features/surf/surf_description.hpp"
#include "gpu/runtime/block_work.cuh"
#include "gpu/runtime/instructions.cuh"

namespace cascade {

inline constexpr int surfThreads = 256;
inline constexpr int surfWarps = surfThreads / lanesPerWarp;

/// An image or a mask, with the buffers for its grey copy and its integral image.
struct SummedPlane {
  Raster source;
  Raster grey;
  uint32_t* sums = nullptr;
  uint32_t* quads = nullptr;  ///< for TurnedWindow::sample; a mask has none
  uint32_t firstOfRows = 0;
  uint32_t firstOfColumns = 0;
  uint32_t firstOfQuads = 0;
};

/// A warp turns a row to grey and writes its running sums.
static __global__ void sumGreyRows(BlockWork<SummedPlane> planes) {
  const SummedPlane plane = planes.itemOfBlock(&SummedPlane::firstOfRows);
  const auto [width, height] = plane.grey.size;
  const int y = (blockIdx.x - plane.firstOfRows) * surfWarps + threadIdx.x / lanesPerWarp;
  if (y > height) return;
  uint32_t sum = 0;
  // Several loads before the first store, or the warp waits out the memory latency at every step.
  constexpr int stepsAtOnce = 8;
  for (int first = 0; first <= width; first += stepsAtOnce * lanesPerWarp) {
    const auto columnOf = [&](int step) -> int {
      return first + step * lanesPerWarp + threadIdx.x % lanesPerWarp;
    };
    const auto hasPixel = [&](int x) { return x > 0 && y > 0 && x <= plane.grey.size.width; };
    uint32_t pixels[stepsAtOnce];
    const auto load = [&](int channels) {
      for (int i = 0; i < stepsAtOnce; ++i) {
        const int x = columnOf(i);
        pixels[i] = hasPixel(x) ? greyOf(plane.source.row(y - 1) + (x - 1) * channels, channels) : 0;
      }
    };
    plane.source.channels == 1 ? load(1) : load(plane.source.channels);
    for (int i = 0; i < stepsAtOnce; ++i) {
      const int x = columnOf(i);
      const uint32_t pixel = plane.quads == nullptr && pixels[i] > 0 ? 1 : pixels[i];
      if (hasPixel(x)) plane.grey.row(y - 1)[x - 1] = pixel;
      const uint32_t entry = runningSum(pixel, sum);
      if (x <= width) plane.sums[static_cast<size_t>(y) * (width + 1) + x] = entry;
    }
  }
}

inline constexpr int columnWarps = 16;

/// A block sums 32 columns. Its warps take a band of rows each, and pass their totals on to those below.
static __global__ void __launch_bounds__(columnWarps* lanesPerWarp)
    sumGreyColumns(BlockWork<SummedPlane> planes) {
  constexpr int bandRows = 20;
  __shared__ uint32_t totals[columnWarps][lanesPerWarp];
  const SummedPlane& plane = planes.itemOfBlock(&SummedPlane::firstOfColumns);
  const Size size = plane.grey.size;
  const int lane = threadIdx.x % lanesPerWarp;
  const int warp = threadIdx.x / lanesPerWarp;
  const int x = (blockIdx.x - plane.firstOfColumns) * lanesPerWarp + lane;
  const size_t pitch = size.width + 1;
  uint32_t above = 0;
  for (int first = 1; first <= size.height; first += columnWarps * bandRows) {
    const int top = first + warp * bandRows;
    const int rows = x <= size.width ? size.height + 1 - top : 0;
    uint32_t* entries = inGlobalMemory(plane.sums) + top * pitch + x;
    uint32_t sums[bandRows];
    for (int i = 0; i < bandRows; ++i) sums[i] = i < rows ? entries[i * pitch] : 0;
    for (int i = 1; i < bandRows; ++i) sums[i] += sums[i - 1];
    totals[warp][lane] = sums[bandRows - 1];
    __syncthreads();
    uint32_t start = 0;
    for (int other = 0; other < columnWarps; ++other) {
      if (other == warp) start = above;
      above += totals[other][lane];
    }
    for (int i = 0; i < bandRows; ++i) {
      if (i < rows) entries[i * pitch] = start + sums[i];
    }
    __syncthreads();
  }
}

/// A cache line holds 8×4 quads, so that a line of samples crosses few of them whichever way it runs.
inline constexpr int interleavedRows = 4;

HOST_DEVICE int quadIndex(int x, int y, int width) {
  return (y & -interleavedRows) * (width - 1) + y + interleavedRows * x;
}

/// The rows that one thread packs.
inline constexpr int quadRows = 8;

/// Packs each pixel's 2×2 neighbourhood into a word. Pixels past the border are never used.
static __global__ void packQuads(BlockWork<SummedPlane> planes) {
  const auto [plane, index] = planes.shareOfThread(&SummedPlane::firstOfQuads);
  const Raster grey = plane->grey;
  uint32_t* quads = plane->quads;
  const int x = index % grey.size.width;
  const int top = index / grey.size.width * quadRows;
  uint8_t pixels[quadRows + 1][2];
  for (int i = 0; i <= quadRows; ++i) {
    const uint8_t* row = grey.row(min(top + i, grey.size.height - 1));
    pixels[i][0] = row[x];
    pixels[i][1] = row[min(x + 1, grey.size.width - 1)];
  }
  for (int i = 0; i < quadRows && top + i < grey.size.height; ++i)
    quads[quadIndex(x, top + i, grey.size.width)] =
        asQuad(pixels[i][0], pixels[i][1], pixels[i + 1][0], pixels[i + 1][1]);
}

/// An image's keypoints. `count` goes on past `capacity`, so that the host can tell how much room they need.
struct PointList {
  SummedImage image;
  const uint32_t* quads = nullptr;
  SurfPoint* found = nullptr;
  uint32_t* count = nullptr;
  uint32_t capacity = 0;
  uint32_t kept = 0;  ///< at most so many are described
  SurfPoint* described = nullptr;
  uint8_t* patches = nullptr;
  float* descriptors = nullptr;
  uint32_t firstBlock = 0;
  uint32_t blocks = 0;
};

/// The side of a tile of Hessian responses. Its outermost ones serve only as neighbours of the others.
inline constexpr int peakTile = 32;
inline constexpr int peakTileInside = peakTile - 2;
/// No two peaks of a layer are neighbours.
inline constexpr int mostPeaksOfATile = peakTileInside * peakTileInside / 4;
static_assert(mostPeaksOfATile <= surfThreads);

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

/// A thread block goes up through the layers of one tile, whose responses never leave shared memory. The
/// first and last layers are not searched, and so they are computed only around the peaks of their
/// neighbours.
static __global__ void __launch_bounds__(surfThreads, 3)
    findPeaks(BlockWork<OctaveSearch> searches, const PointList* lists, int layers) {
  __shared__ float responses[3][peakTile * peakTile];
  __shared__ int peaks[mostPeaksOfATile];
  __shared__ int peakCount;
  const OctaveSearch& search = searches.itemOfBlock(&OctaveSearch::firstTile);
  const SummedImage image = search.finder.image;
  const int tile = blockIdx.x - search.firstTile;
  const int across = divideUp(search.searched.width, peakTileInside);
  const int left = search.searched.x + tile % across * peakTileInside - 1;
  const int top = search.searched.y + tile / across * peakTileInside - 1;
  const auto xOf = [&](uint32_t place) -> int { return left + place % peakTile; };
  const auto yOf = [&](uint32_t place) -> int { return top + place / peakTile; };
  const auto respond = [&](int layer, int count, auto placeOf) {
    if (threadIdx.x >= count) return;
    const HessianFilter filter = search.filters[layer];
    for (int i = threadIdx.x; i < count; i += surfThreads) {
      const int place = placeOf(i);
      if (!filter.fits(xOf(place), image.pixels.size.width) ||
          !filter.fits(yOf(place), image.pixels.size.height))
        continue;
      responses[layer % 3][place] =
          filter.response(ReadOnlyWords{image.at(filter.cornerOf(xOf(place)), filter.cornerOf(yOf(place)))});
    }
  };
  const auto respondInTile = [&](int layer) { respond(layer, peakTile * peakTile, [](int i) { return i; }); };
  const auto respondAroundPeaks = [&](int layer) {
    respond(layer, 9 * peakCount,
            [&](int i) { return peaks[i / 9] + (i % 9 / 3 - 1) * peakTile + i % 3 - 1; });
  };
  respondInTile(1);
  for (int layer = 1; layer <= layers; ++layer) {
    const auto cubeAt = [&](int place) {
      const auto at = [&](int other) { return &responses[other % 3][place]; };
      return ResponseCube{{at(layer - 1), at(layer), at(layer + 1)}, peakTile};
    };
    if (threadIdx.x == 0) peakCount = 0;
    if (layer < layers) respondInTile(layer + 1);
    __syncthreads();
    const Rect searched = searchedSamples(image.pixels.size, search.octave, layer);
    const int right = min(left + 1 + peakTileInside, searched.x + searched.width);
    const int bottom = min(top + 1 + peakTileInside, searched.y + searched.height);
    for (int place = threadIdx.x; place < peakTile * peakTile; place += surfThreads) {
      const bool isSought = xOf(place) >= max(left + 1, searched.x) && xOf(place) < right &&
                            yOf(place) >= max(top + 1, searched.y) && yOf(place) < bottom;
      if (isSought && cubeAt(place).isPeakAbove(search.finder.threshold, layer > 1, layer < layers))
        peaks[atomicAdd(&peakCount, 1)] = place;
    }
    __syncthreads();
    if (layer == 1) respondAroundPeaks(0);
    if (layer == layers) respondAroundPeaks(layer + 1);
    __syncthreads();
    if (SurfPoint point; threadIdx.x < peakCount &&
                         search.finder.find(search.filters[layer], search.octave, xOf(peaks[threadIdx.x]),
                                            yOf(peaks[threadIdx.x]), cubeAt(peaks[threadIdx.x]), point)) {
      const PointList& list = lists[search.list];
      if (const uint32_t place = atomicAdd(list.count, 1U); place < list.capacity) list.found[place] = point;
    }
    __syncthreads();
  }
}

}  // namespace cascade
