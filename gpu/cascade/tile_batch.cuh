#pragma once

#include <algorithm>

#include "gpu/cascade/level_batch.cuh"
#include "gpu/cascade/tile_kernel.cuh"
#include "gpu/cascade/tiled_cascade.cuh"

namespace cascade {

/// Pyramid levels whose integral images are built together, and searched by one launch of the tile kernel.
template <class Job>
class TileBatch {
 public:
  using Level = typename Job::Level;

  /// The tables take at most `integralBytes`, unless one level needs more.
  TileBatch(int device, const TiledCascade& cascade, size_t integralBytes)
      : cascade_(cascade), integralBytes_(integralBytes) {
    throwOnError(cudaDeviceGetAttribute(&sharedBytes_, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
                 "starting");
    constexpr int forAlignment = 64;
    sharedBytes_ -= sizeof(Survivors) + forAlignment;
  }

  void clear() {
    pyramid_.clear(cascade_.planes);
    levels_.clear();
    tileCount_ = tilesOfStepOne_ = 0;
  }

  bool hasRoomFor(Size level) const { return pyramid_.bytesWith(level) <= integralBytes_; }
  const std::vector<Level>& levels() const { return levels_; }
  /// Valid after runAsync.
  const Level* deviceLevels() const { return deviceLevels_.data(); }

  /// Levels with a step of 1 must come first. The caller fills in the fields that `Job::Level` adds.
  Level& add(ImageView image, Size size, Size windows, int step) {
    const LevelBatch::Level& placed = pyramid_.add(image, size);
    Level& level = levels_.emplace_back();
    static_cast<TiledLevel&>(level) = {placed.layout, placed.firstEntry, windows.width, windows.height,
                                       tileCount_};
    tileCount_ += level.tilesAcross() * divideUp(level.rows, cascade_.shapes[step - 1].rows);
    if (step == 1) tilesOfStepOne_ = tileCount_;
    return level;
  }

  void runAsync(const Job& job, const CudaStream& stream) {
    if (levels_.empty()) return;
    const uint32_t* tables = pyramid_.integrateAsync(integralBytes_, stream);
    deviceLevels_.upload(levels_, stream);
    TileLaunch<Job> launch{.leading = cascade_.leadingStages<Job::largestStep>(),
                           .levels = deviceLevels_.data(),
                           .levelCount = static_cast<int>(levels_.size()),
                           .tables = tables,
                           .tilesOfStepOne = tilesOfStepOne_,
                           .tileEntries = cascade_.tileEntries};
    static_assert(sizeof launch + sizeof job <= 4096);
    std::copy_n(cascade_.shapes, Job::largestStep, launch.shapes);
    cascade_.shapes[0].cascade.type == FeatureType::lbp ? launchAsync<FeatureType::lbp>(launch, job, stream)
                                                        : launchAsync<FeatureType::haar>(launch, job, stream);
  }

 private:
  template <FeatureType type>
  void launchAsync(TileLaunch<Job>& launch, const Job& job, const CudaStream& stream) {
    const size_t bytes = launch.tileEntries * sizeof(uint32_t);
    if (std::cmp_less_equal(bytes, sharedBytes_)) {
      const auto kernel = runTiles<type, true, Job>;
      // Ask for the maximum, since this setting is shared with every other batch.
      throwOnError(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, sharedBytes_),
                   "launching a kernel");
      return stream.launchWithSharedMemory(kernel, tileCount_, threadsPerTile, bytes, launch, job);
    }
    const auto atOnce = static_cast<uint32_t>(std::clamp<size_t>(integralBytes_ / 2 / bytes, 4, 256));
    spareTiles_.reserve(atOnce * launch.tileEntries);
    launch.spareTiles = spareTiles_.data();
    for (; launch.firstTile < tileCount_; launch.firstTile += atOnce) {
      stream.launch(runTiles<type, false, Job>, std::min(atOnce, tileCount_ - launch.firstTile),
                    threadsPerTile, launch, job);
    }
  }

  const TiledCascade& cascade_;
  size_t integralBytes_;
  int sharedBytes_ = 0;
  LevelBatch pyramid_;
  std::vector<Level> levels_;
  uint32_t tileCount_ = 0;
  uint32_t tilesOfStepOne_ = 0;
  DeviceBuffer<Level> deviceLevels_;
  DeviceBuffer<uint32_t> spareTiles_;
};

}  // namespace cascade
