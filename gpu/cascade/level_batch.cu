#include <algorithm>
#include <bit>

#include "gpu/cascade/level_batch.cuh"
#include "gpu/runtime/instructions.cuh"

namespace cascade {
namespace {

using Level = LevelBatch::Level;

constexpr int threadsPerBlock = 128;
constexpr int warpsPerBlock = threadsPerBlock / lanesPerWarp;
constexpr int rowsPerBlock = 4 * warpsPerBlock;

/// A level is integrated in two passes, between which its table is followed by a quarter as many words for
/// each of these: four pixels of a row, the sum of the pixels to their left and, if needed, the sum of their
/// squares.
struct Quads {
  uint32_t* first;
  int across;
  int planes;

  __host__ __device__ static int planesOf(IntegralLayout layout) { return layout.squares != 0 ? 3 : 2; }
  __device__ Quads(const Level& level, uint32_t* tables)
      : first(tables + level.firstEntry + level.layout.at(0, level.size.height + 1)),
        across(level.quadsAcross()),
        planes(planesOf(level.layout)) {}

  __device__ uint32_t* at(int quad, int y) const {
    return first + static_cast<size_t>(y) * planes * across + quad;
  }
};

struct alignas(16) FourTaps {
  ResizeTap of[4];
};

__global__ void listTaps(const Level* levels, ResizeTap* taps) {
  const Level& level = levels[blockIdx.x];
  const Size source = level.source.size;
  const double stepX = resizeStep(source.width, level.size.width);
  const double stepY = resizeStep(source.height, level.size.height);
  ResizeTap* columns = taps + level.firstTap;
  ResizeTap* rows = columns + 4 * level.quadsAcross();
  for (int x = threadIdx.x; x < 4 * level.quadsAcross(); x += threadsPerBlock)
    columns[x] = resizeTap(x, stepX, source.width);
  for (int y = threadIdx.x; y < level.size.height; y += threadsPerBlock)
    rows[y] = resizeTap(y, stepY, source.height);
}

/// A warp resizes a row and writes its quads.
__global__ void sumRows(const Level* levels, int levelCount, const ResizeTap* __restrict__ taps,
                        uint32_t* __restrict__ tables) {
  const Level level = itemOfBlockByWarp(levels, levelCount, &Level::firstRowBlock);
  const ImageView source{inGlobalMemory(level.source.pixels), level.source.size};
  const Quads quads(level, tables);
  const auto* columns = reinterpret_cast<const FourTaps*>(taps + level.firstTap);
  const int firstRow = (blockIdx.x - level.firstRowBlock) * rowsPerBlock;
  const int endRow = min(firstRow + rowsPerBlock, level.size.height);
  for (int y = firstRow + threadIdx.x / lanesPerWarp; y < endRow; y += warpsPerBlock) {
    const ResizeTap rows = taps[level.firstTap + 4 * quads.across + y];
    uint32_t carries[2] = {};
    for (int first = 0; first < quads.across; first += lanesPerWarp) {
      const int quad = first + threadIdx.x % lanesPerWarp;
      const FourTaps four = columns[min(quad, quads.across - 1)];
      uint32_t pixels = 0;
      for (int i = 0; i < 4; ++i)
        pixels |= static_cast<uint32_t>(resizedPixel(source, four.of[i], rows)) << 8 * i;
      uint32_t* target = quads.at(quad, y);
      const auto writeSumBefore = [&](int plane, uint32_t own) {
        const uint32_t before = runningSum(own, carries[plane - 1]) - own;
        if (quad < quads.across) target[plane * quads.across] = before;
      };
      if (quad < quads.across) *target = pixels;
      writeSumBefore(1, __dp4a(pixels, 0x01010101U, 0U));
      if (quads.planes > 2) writeSumBefore(2, __dp4a(pixels, pixels, 0U));
    }
  }
}

__global__ void sumDiagonals(const Level* levels, int levelCount, uint32_t* tables, bool rising) {
  const Level level = itemOfBlockByWarp(levels, levelCount, &Level::firstDiagonalBlock);
  const DiagonalSweeps sweeps{tables + level.firstEntry, level.layout, level.size};
  const int diagonal = (blockIdx.x - level.firstDiagonalBlock) * threadsPerBlock + threadIdx.x;
  if (diagonal >= sweeps.diagonalCount()) return;
  rising ? sweeps.risingDiagonal(diagonal) : sweeps.fallingDiagonal(diagonal);
}

/// A thread writes four columns of the table. The grid's second dimension is the plane. Without `addsRows`
/// each row has only its own sums, as the diagonals need them.
template <bool addsRows>
__global__ void sumColumns(const Level* levels, int levelCount, uint32_t* tables) {
  const Level level = itemOfBlockByWarp(levels, levelCount, &Level::firstColumnBlock);
  const Quads quads(level, tables);
  const int quad = (blockIdx.x - level.firstColumnBlock) * lanesPerWarp + threadIdx.x;
  if (quad >= quads.across) return;
  const int plane = blockIdx.y;
  auto* target = reinterpret_cast<uint4*>(tables + level.firstEntry + plane * level.layout.squares) + quad;
  uint4 sums = *target = {};
  // Several loads before the first store, or a thread waits out the memory's latency at every row.
  constexpr int rowsAtOnce = 16;
  for (int top = 0; top < level.size.height; top += rowsAtOnce) {
    uint32_t pixels[rowsAtOnce];
    uint32_t before[rowsAtOnce];
    for (int i = 0; i < rowsAtOnce; ++i) {
      const uint32_t* words = quads.at(quad, min(top + i, level.size.height - 1));
      pixels[i] = *words;
      before[i] = words[(plane + 1) * quads.across];
    }
    for (int i = 0; i < rowsAtOnce; ++i) {
      const uint32_t factors = plane == 0 ? 0x01010101U : pixels[i];
      const auto after = [&](uint32_t bytes) { return __dp4a(pixels[i] & bytes, factors, before[i]); };
      if (!addsRows) sums = {};
      sums = {sums.x + before[i], sums.y + after(0xff), sums.z + after(0xffff), sums.w + after(0xffffff)};
      target += level.layout.y / 4;
      if (top + i < level.size.height) *target = sums;
    }
  }
}

}  // namespace

void LevelBatch::clear(IntegralPlanes planes) {
  planes_ = planes;
  levels_.clear();
  next_ = {};
}

IntegralLayout LevelBatch::layoutFor(Size size) const {
  return rowLayout(roundUp(size.width + 1, lanesPerWarp), planes_);
}

size_t LevelBatch::entriesFor(Size size) const {
  const IntegralLayout layout = layoutFor(size);
  const size_t quads = static_cast<size_t>(Level{.size = size}.quadsAcross()) * size.height;
  return layout.at(0, size.height + 1) + roundUp<size_t>(quads * Quads::planesOf(layout), lanesPerWarp);
}

const Level& LevelBatch::add(ImageView source, Size size) {
  next_.source = source;
  next_.size = size;
  next_.layout = layoutFor(size);
  levels_.push_back(next_);
  next_.firstEntry += entriesFor(size);
  next_.firstTap += 4 * next_.quadsAcross() + roundUp(size.height, 4);
  next_.firstRowBlock += divideUp(size.height, rowsPerBlock);
  next_.firstColumnBlock += divideUp(next_.quadsAcross(), lanesPerWarp);
  next_.firstDiagonalBlock += divideUp(DiagonalSweeps{nullptr, {}, size}.diagonalCount(), threadsPerBlock);
  return levels_.back();
}

const uint32_t* LevelBatch::integrateAsync(size_t usualBytes, const CudaStream& stream) {
  // In powers of two, since each reallocation waits for the device.
  tables_.reserve(std::max(bytes(), std::min(usualBytes, std::bit_ceil(bytes()))) / sizeof(uint32_t));
  taps_.reserve(std::bit_ceil(next_.firstTap));
  deviceLevels_.upload(levels_, stream);
  const Level* levels = deviceLevels_.data();
  const auto count = static_cast<int>(levels_.size());
  stream.launch(listTaps, count, threadsPerBlock, levels, taps_.data());
  stream.launch(sumRows, next_.firstRowBlock, threadsPerBlock, levels, count, taps_.data(), tables_.data());
  if (planes_.tilted) {
    stream.launch(sumColumns<false>, next_.firstColumnBlock, lanesPerWarp, levels, count, tables_.data());
    for (const bool rising : {true, false}) {
      stream.launch(sumDiagonals, next_.firstDiagonalBlock, threadsPerBlock, levels, count, tables_.data(),
                    rising);
    }
  }
  stream.launch(sumColumns<true>, dim3(next_.firstColumnBlock, planes_.squares ? 2 : 1), lanesPerWarp, levels,
                count, tables_.data());
  return tables_.data();
}

}  // namespace cascade
