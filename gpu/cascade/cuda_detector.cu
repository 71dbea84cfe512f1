#include <array>
#include <bit>
#include <condition_variable>
#include <mutex>

#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/cascade/detection_kernels.cuh"
#include "gpu/cascade/tile_batch.cuh"

namespace cascade {
namespace {

float flatFromOf(const TiledCascade& cascade) {
  const PlacedView& view = cascade.shapes[0].cascade;
  return view.type == FeatureType::haar ? DetectionRules::flatNormaliser(view.window) : INFINITY;
}

size_t wordsOf(const ScanGrid& grid) {
  return static_cast<size_t>(divideUp(grid.x.count, tileColumns)) * grid.y.count;
}

/// The CUDA stream and the GPU memory with which one image at a time is searched.
class Workspace {
 public:
  Workspace(int device, const TiledCascade& cascade, size_t integralBytes, size_t hitBytes)
      : stream_(device),
        batch_(device, cascade, integralBytes),
        flatFrom_(flatFromOf(cascade)),
        mostCandidates_(hitCapacity(hitBytes, sizeof(Candidate) + sizeof(WindowHit))) {}

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) {
    stream_.activate();
    pixels_.upload({image.pixels, image.size.area()}, stream_);
    WindowResults results;
    std::array<Counter, 2> counts{};
    const auto pass = [&](HitShare share) {
      scanAsync({pixels_.data(), image.size}, plan, detail, share);
      if (detail == Detail::depths) results.depths.resize(plan.windowCount);
      counts_.download(counts, stream_);
      if (counts[0] > capacity_) return false;
      results.hits.resize(results.hits.size() + counts[1]);
      hits_.download(std::span(results.hits).last(counts[1]), stream_);
      return true;
    };
    if (!pass({})) {
      capacity_ = std::min<size_t>(std::bit_ceil(counts[0]), mostCandidates_);
      if (counts[0] > capacity_ || !pass({}))
        collectInShares(counts[0], capacity_, pass, [&] { results.hits.clear(); });
    }
    depths_.download(results.depths, stream_);
    return results;
  }

 private:
  Detecting prepareOutputs(const DetectionPlan& plan, Detail detail) {
    size_t words = 0;
    for (const DetectionLevel& level : plan.levels) words += wordsOf(level.grid);
    // In powers of two, since each reallocation waits for the device.
    words_.reserve(std::bit_ceil(words));
    if (detail == Detail::depths) depths_.reserve(std::bit_ceil(plan.windowCount));
    candidates_.reserve(capacity_);
    hits_.reserve(capacity_);
    counts_.clearAsync(2, stream_);
    return {words_.data(),      detail == Detail::depths ? depths_.data() : nullptr,
            candidates_.data(), counts_.data(),
            capacity_,          flatFrom_};
  }

  void scanAsync(ImageView image, const DetectionPlan& plan, Detail detail, HitShare share) {
    Detecting job = prepareOutputs(plan, detail);
    job.share = share;
    batch_.clear();
    size_t firstWord = 0;
    // The coarsest levels go first: their tiles take longest, and would otherwise be left running alone.
    for (int number = static_cast<int>(plan.levels.size()) - 1; number >= 0; --number) {
      const DetectionLevel& level = plan.levels[number];
      const ScanGrid& grid = level.grid;
      if (!batch_.hasRoomFor(level.size)) scanBatchAsync(job);
      Detecting::Level& tiled = batch_.add(image, level.size, {grid.x.count, grid.y.count}, grid.x.step);
      tiled.number = number;
      tiled.firstWindow = level.firstWindow;
      tiled.firstWord = firstWord;
      firstWord += wordsOf(grid);
    }
    scanBatchAsync(job);
    stream_.launch(dropSkipped, 64, threadsPerTile, job, hits_.data());
  }

  void scanBatchAsync(const Detecting& job) {
    if (batch_.levels().empty()) return;
    batch_.runAsync(job, stream_);
    constexpr int rowsPerBlock = 2 * lanesPerWarp;
    const int rows = std::ranges::max(batch_.levels(), {}, &TiledLevel::rows).rows;
    stream_.launch(findSkips, dim3(divideUp(rows, rowsPerBlock), batch_.levels().size()), rowsPerBlock,
                   batch_.deviceLevels(), job);
    batch_.clear();
  }

  CudaStream stream_;
  TileBatch<Detecting> batch_;
  float flatFrom_;
  size_t mostCandidates_;
  DeviceBuffer<uint8_t> pixels_;
  DeviceBuffer<uint32_t> words_;
  DeviceBuffer<Depth> depths_;
  size_t capacity_ = std::min<size_t>(1 << 14, mostCandidates_);
  DeviceBuffer<Candidate> candidates_;
  DeviceBuffer<WindowHit> hits_;
  DeviceBuffer<Counter> counts_;
};

class CudaDetector final : public WindowDetector {
 public:
  CudaDetector(int device, CudaBudget budget, const FlatCascade& cascade) {
    const CudaStream stream(device);
    cascade_.upload(cascade, Detecting::largestStep, stream);
    stream.wait();
    // One image uploads while another is searched and a third downloads.
    constexpr int count = 3;
    for (int i = 0; i < count; ++i) {
      workspaces_.push_back(
          std::make_unique<Workspace>(device, cascade_, budget.integrals / count, budget.hits / count));
      idle_.push_back(workspaces_.back().get());
    }
  }

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) override {
    if (plan.levels.empty()) return {};
    const auto giveBack = [this](Workspace* workspace) {
      const std::scoped_lock lock(mutex_);
      idle_.push_back(workspace);
      freed_.notify_one();
    };
    return std::unique_ptr<Workspace, decltype(giveBack)>(borrow(), giveBack)->detect(image, plan, detail);
  }

 private:
  Workspace* borrow() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !idle_.empty(); });
    Workspace* workspace = idle_.back();
    idle_.pop_back();
    return workspace;
  }

  TiledCascade cascade_;
  std::vector<std::unique_ptr<Workspace>> workspaces_;
  std::vector<Workspace*> idle_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace

std::unique_ptr<WindowDetector> makeCudaDetector(int device, CudaBudget budget, const FlatCascade& cascade) {
  return std::make_unique<CudaDetector>(device, budget, cascade);
}

}  // namespace cascade
