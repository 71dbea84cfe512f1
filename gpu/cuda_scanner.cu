#include <algorithm>
#include <bit>

#include "gpu/cuda_scanner.cuh"
#include "gpu/device_images.cuh"
#include "gpu/level_batch.cuh"
#include "samples/interruption.hpp"

namespace cascade {
namespace {

constexpr int threadsPerBlock = 128;

struct PlacedGrid {
  ScanGrid grid;
  IntegralLayout layout;
  size_t firstEntry = 0;
  uint32_t job = 0;
  uint32_t level = 0;
  uint32_t firstBlock = 0;
};

struct HitList {
  ScanHit* hits = nullptr;
  Counter* count = nullptr;  ///< goes on past the capacity
  size_t capacity = 0;
};

__global__ void scanWindows(CascadeView cascade, const PlacedGrid* grids, int gridCount,
                            const uint32_t* __restrict__ tables, HitList list) {
  const PlacedGrid& placed = itemOfBlock(grids, gridCount, &PlacedGrid::firstBlock);
  const ScanGrid grid = placed.grid;
  const uint32_t index = (blockIdx.x - placed.firstBlock) * threadsPerBlock + threadIdx.x;
  if (index >= grid.windowCount()) return;
  const int x = grid.x.at(index % grid.x.count);
  const int y = grid.y.at(index / grid.x.count);
  IntegralLayout layout = placed.layout;
  layout.x = 1;  // as it always is; a constant saves a multiplication for each box
  if (!cascade.accepts<TrainingRules>(tables + placed.firstEntry + layout.at(x, y), layout)) return;
  if (const Counter slot = atomicAdd(list.count, 1); slot < list.capacity)
    list.hits[slot] = {placed.job, placed.level, x, y};
}

size_t windowCount(std::span<const ScanJob> jobs) {
  size_t count = 0;
  for (const ScanJob& job : jobs) {
    for (const ScanLevel& level : *job.plan) {
      for (const ScanGrid& grid : level.grids) count += grid.windowCount();
    }
  }
  return count;
}

class CudaScanner final : public Scanner {
 public:
  CudaScanner(int device, CudaBudget budget)
      : stream_(device), images_(budget.images), integralBytes_(budget.integrals) {}

  std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                           size_t hitLimit, const std::stop_token& stop) override {
    stream_.activate();
    start(cascade, std::min(hitLimit, windowCount(jobs)));
    for (uint32_t job = 0; job < jobs.size();) {
      const std::span<const ScanJob> rest = jobs.subspan(job);
      for (const ImageView image : images_.upload(rest.first(images_.countThatFits(rest)), stream_)) {
        throwIfStopped(stop);
        const ScanPlan& plan = *jobs[job].plan;
        for (uint32_t level = 0; level < plan.size(); ++level) add(image, plan[level], job, level);
        ++job;
      }
      scanBatchAsync();
    }
    const Counter count = hitCount_.downloadFirst(stream_);
    if (count > hitLimit) return std::nullopt;
    std::vector<ScanHit> hits(count);
    hits_.download(hits, stream_);
    return hits;
  }

 private:
  void start(const FlatCascade& cascade, size_t mostHits) {
    nodes_.upload(cascade.nodes(), stream_);
    stages_.upload(cascade.stages(), stream_);
    cascade_ = cascade.view();
    cascade_.nodes = nodes_.data();
    cascade_.stages = stages_.data();
    hits_.reserve(std::bit_ceil(mostHits));
    hitCount_.clearAsync(1, stream_);
    hitList_ = {hits_.data(), hitCount_.data(), mostHits};
    clearBatch();
  }

  void add(ImageView image, const ScanLevel& level, uint32_t job, uint32_t levelIndex) {
    if (levels_.bytesWith(level.size) > integralBytes_) scanBatchAsync();
    const LevelBatch::Level& placed = levels_.add(image, level.size);
    for (const ScanGrid& grid : level.grids) {
      grids_.push_back({grid, placed.layout, placed.firstEntry, job, levelIndex, blockCount_});
      blockCount_ += divideUp<size_t>(grid.windowCount(), threadsPerBlock);
    }
  }

  void scanBatchAsync() {
    if (blockCount_ > 0) {
      const uint32_t* tables = levels_.integrateAsync(integralBytes_, stream_);
      deviceGrids_.upload(grids_, stream_);
      stream_.launch(scanWindows, blockCount_, threadsPerBlock, cascade_, deviceGrids_.data(),
                     static_cast<int>(grids_.size()), tables, hitList_);
    }
    clearBatch();
  }

  void clearBatch() {
    levels_.clear(cascade_.planes);
    grids_.clear();
    blockCount_ = 0;
  }

  CudaStream stream_;
  DeviceImages images_;
  size_t integralBytes_;
  DeviceBuffer<FlatNode> nodes_;
  DeviceBuffer<FlatStage> stages_;
  CascadeView cascade_;
  LevelBatch levels_;
  std::vector<PlacedGrid> grids_;
  uint32_t blockCount_ = 0;
  DeviceBuffer<PlacedGrid> deviceGrids_;
  DeviceBuffer<ScanHit> hits_;
  DeviceBuffer<Counter> hitCount_;
  HitList hitList_;
};

}  // namespace

std::unique_ptr<Scanner> makeCudaScanner(int device, CudaBudget budget) {
  return std::make_unique<CudaScanner>(device, budget);
}

}  // namespace cascade
