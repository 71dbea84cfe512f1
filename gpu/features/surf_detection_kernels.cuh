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
  for (int first = 0; first <= width; first += lanesPerWarp) {
    const int x = first + threadIdx.x % lanesPerWarp;
    uint32_t pixel = 0;
    if (x > 0 && y > 0 && x <= width) {
      pixel = greyOf(plane.source.row(y - 1) + (x - 1) * plane.source.channels, plane.source.channels);
      if (plane.quads == nullptr && pixel > 0) pixel = 1;
      plane.grey.row(y - 1)[x - 1] = pixel;
    }
    const uint32_t entry = runningSum(pixel, sum);
    if (x <= width) plane.sums[static_cast<size_t>(y) * (width + 1) + x] = entry;
  }
}

static __global__ void sumGreyColumns(BlockWork<SummedPlane> planes) {
  const auto [plane, x] = planes.shareOfThread(&SummedPlane::firstOfColumns);
  const Size size = plane->grey.size;
  if (static_cast<int>(x) <= size.width) IntegralPasses{plane->sums, {1, size.width + 1}, size}.column(x, 0);
}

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
    quads[(top + i) * grey.step + x] = asQuad(pixels[i][0], pixels[i][1], pixels[i + 1][0], pixels[i + 1][1]);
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
  float* descriptors = nullptr;
  uint32_t firstBlock = 0;
  uint32_t blocks = 0;
};

/// The side of a tile of Hessian responses. Its outermost ones serve only as neighbours of the others.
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
static __global__ void __launch_bounds__(surfThreads, 3)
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
            filter.response(ReadOnlyWords{image.at(filter.cornerOf(x), filter.cornerOf(top + row))});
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

}  // namespace cascade
