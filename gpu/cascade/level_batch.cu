#include <algorithm>
#include <bit>

#include "gpu/cascade/level_batch.cuh"
#include "gpu/runtime/instructions.cuh"

namespace cascade {
namespace {

using Level = LevelBatch::Level;

constexpr int threadsPerBlock = 128;
constexpr int warpsPerBlock = threadsPerBlock / lanesPerWarp;
constexpr int rowsPerBlock = 2 * warpsPerBlock;

__global__ void listTaps(const Level* levels, ResizeTap* taps) {
  const Level& level = levels[blockIdx.x];
  const Size source = level.source.size;
  const double stepX = resizeStep(source.width, level.size.width);
  const double stepY = resizeStep(source.height, level.size.height);
  ResizeTap* columns = taps + level.firstTap;
  ResizeTap* rows = columns + level.size.width;
  for (int x = threadIdx.x; x < level.size.width; x += threadsPerBlock)
    columns[x] = resizeTap(x, stepX, source.width);
  for (int y = threadIdx.x; y < level.size.height; y += threadsPerBlock)
    rows[y] = resizeTap(y, stepY, source.height);
}

/// A warp resizes a row and writes its running sums.
__global__ void sumRows(const Level* levels, int levelCount, const ResizeTap* __restrict__ taps,
                        uint32_t* __restrict__ tables) {
  const Level level = itemOfBlock(levels, levelCount, &Level::firstRowBlock);
  const ResizeTap* columns = taps + level.firstTap;
  const int firstRow = (blockIdx.x - level.firstRowBlock) * rowsPerBlock;
  const int endRow = min(firstRow + rowsPerBlock, level.size.height + 1);
  for (int y = firstRow + threadIdx.x / lanesPerWarp; y < endRow; y += warpsPerBlock) {
    const ResizeTap rows = columns[level.size.width + max(y - 1, 0)];
    uint32_t* row = tables + level.firstEntry + level.layout.at(0, y);
    uint32_t sum = 0;
    uint32_t squares = 0;
    for (int first = 0; first <= level.size.width; first += lanesPerWarp) {
      const int x = first + threadIdx.x % lanesPerWarp;
      const bool inside = x > 0 && y > 0 && x <= level.size.width;
      const uint32_t pixel = inside ? resizedPixel(level.source, columns[x - 1], rows) : 0;
      row[x] = runningSum(pixel, sum);
      if (level.layout.squares != 0) row[level.layout.squares + x] = runningSum(pixel * pixel, squares);
    }
  }
}

__global__ void sumDiagonals(const Level* levels, int levelCount, uint32_t* tables, bool rising) {
  const Level level = itemOfBlock(levels, levelCount, &Level::firstDiagonalBlock);
  const IntegralPasses sweeps{tables + level.firstEntry, level.layout, level.size};
  const int diagonal = (blockIdx.x - level.firstDiagonalBlock) * threadsPerBlock + threadIdx.x;
  if (diagonal >= sweeps.diagonalCount()) return;
  rising ? sweeps.risingDiagonal(diagonal) : sweeps.fallingDiagonal(diagonal);
}

/// The grid's second dimension is the plane.
__global__ void sumColumns(const Level* levels, int levelCount, uint32_t* tables) {
  const Level level = itemOfBlock(levels, levelCount, &Level::firstColumnBlock);
  const int x = (blockIdx.x - level.firstColumnBlock) * threadsPerBlock + threadIdx.x;
  if (x > level.size.width) return;
  IntegralPasses{tables + level.firstEntry, level.layout, level.size}.column(
      x, blockIdx.y * level.layout.squares);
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

size_t LevelBatch::bytesWith(Size size) const {
  return bytes() + layoutFor(size).at(0, size.height + 1) * sizeof(uint32_t);
}

const Level& LevelBatch::add(ImageView source, Size size) {
  next_.source = source;
  next_.size = size;
  next_.layout = layoutFor(size);
  levels_.push_back(next_);
  next_.firstEntry += next_.layout.at(0, size.height + 1);
  next_.firstTap += size.width + size.height;
  next_.firstRowBlock += divideUp(size.height + 1, rowsPerBlock);
  next_.firstColumnBlock += divideUp(size.width + 1, threadsPerBlock);
  next_.firstDiagonalBlock += divideUp(IntegralPasses{nullptr, {}, size}.diagonalCount(), threadsPerBlock);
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
    for (const bool rising : {true, false}) {
      stream.launch(sumDiagonals, next_.firstDiagonalBlock, threadsPerBlock, levels, count, tables_.data(),
                    rising);
    }
  }
  stream.launch(sumColumns, dim3(next_.firstColumnBlock, planes_.squares ? 2 : 1), threadsPerBlock, levels,
                count, tables_.data());
  return tables_.data();
}

}  // namespace cascade
