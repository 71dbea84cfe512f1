#include <algorithm>
#include <array>
#include <bit>
#include <condition_variable>
#include <mutex>

#include "gpu/cuda_detector.cuh"
#include "gpu/detection_kernels.cuh"

namespace cascade {
namespace {

using namespace detection;

/// The cascade on the device, placed in the tiles of one step.
class DeviceCascade {
 public:
  TileShape upload(const FlatCascade& cascade, int step, const CudaStream& stream) {
    const CascadeView flat = cascade.view();
    // Odd, so that the windows of a column spread over the banks of shared memory.
    const int pitch = ((tileColumns - 1) * step + flat.window.width + 1) | 1;
    const IntegralLayout layout = rowLayout(pitch, {.tilted = flat.planes.tilted});
    PlacedCascade placed;
    placed.place(flat, layout, step == 2 ? pitch : 0);
    const auto copied = [&](auto& buffer, const auto& items) {
      buffer.upload(items, stream);
      return buffer.data();
    };
    PlacedView view = placed.view();
    view.haar = copied(haar_, placed.haar);
    view.lbp = copied(lbp_, placed.lbp);
    view.branches = copied(branches_, placed.branches);
    view.nodes = copied(nodes_, cascade.nodes());
    view.roots = copied(roots_, placed.roots);
    view.stages = copied(stages_, placed.stages);
    return {view, layout, pitch, mostTileRows / step};
  }

 private:
  DeviceBuffer<HaarTest> haar_;
  DeviceBuffer<LbpTest> lbp_;
  DeviceBuffer<Branches> branches_;
  DeviceBuffer<FlatNode> nodes_;
  DeviceBuffer<int> roots_;
  DeviceBuffer<PlacedStage> stages_;
};

/// What all images have in common.
struct Program {
  Launch launch;
  IntegralPlanes planes;
  void (*kernel)(Launch) = nullptr;
  bool inSharedMemory = true;
  size_t integralBytes = 0;
};

/// The stream and the memory for one image at a time.
class Workspace {
 public:
  Workspace(int device, const Program& program) : stream_(device), program_(program) {}

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) {
    stream_.activate();
    pixels_.upload({image.pixels, image.size.area()}, stream_);
    WindowResults results;
    std::array<Counter, 2> counts{};
    do {
      capacity_ = std::max<size_t>(capacity_, std::bit_ceil(counts[0]));
      scanAsync({pixels_.data(), image.size}, plan, detail);
      if (detail == Detail::depths) results.depths.resize(plan.windowCount);
      counts_.download(counts, stream_);
    } while (counts[0] > capacity_);
    results.hits.resize(counts[1]);
    hits_.download(results.hits, stream_);
    depths_.download(results.depths, stream_);
    return results;
  }

 private:
  Outputs prepareOutputs(const DetectionPlan& plan, Detail detail) {
    size_t words = 0;
    for (const DetectionLevel& level : plan.levels)
      words += static_cast<size_t>(divideUp(level.grid.x.count, tileColumns)) * level.grid.y.count;
    // In powers of two, since each reallocation waits for the device.
    words_.reserve(std::bit_ceil(words));
    if (detail == Detail::depths) depths_.reserve(std::bit_ceil(plan.windowCount));
    candidates_.reserve(capacity_);
    hits_.reserve(capacity_);
    counts_.clearAsync(2, stream_);
    return {words_.data(), detail == Detail::depths ? depths_.data() : nullptr, candidates_.data(),
            counts_.data(), capacity_};
  }

  void scanAsync(ImageView image, const DetectionPlan& plan, Detail detail) {
    const Outputs outputs = prepareOutputs(plan, detail);
    clearBatch();
    size_t firstWord = 0;
    // The coarsest first: their tiles take longest, and would otherwise be left running alone.
    for (int number = static_cast<int>(plan.levels.size()) - 1; number >= 0; --number) {
      const DetectionLevel& level = plan.levels[number];
      if (batch_.bytesWith(level.size) > program_.integralBytes) scanBatchAsync(outputs);
      const LevelBatch::Level& placed = batch_.add(image, level.size);
      const ScanGrid& grid = level.grid;
      levels_.push_back({placed.layout, placed.firstEntry, level.firstWindow, firstWord, grid.x.count,
                         grid.y.count, grid.x.step, number, tileCount_});
      const int across = levels_.back().wordsPerRow();
      firstWord += static_cast<size_t>(across) * grid.y.count;
      tileCount_ += across * divideUp(grid.y.count, program_.launch.shapes[grid.x.step - 1].rows);
    }
    scanBatchAsync(outputs);
    stream_.launch(dropSkipped, 64, threadsPerTile, outputs, hits_.data());
  }

  void scanBatchAsync(const Outputs& outputs) {
    if (levels_.empty()) return;
    Launch launch = program_.launch;
    launch.tables = batch_.integrateAsync(program_.integralBytes, stream_);
    deviceLevels_.upload(levels_, stream_);
    launch.levels = deviceLevels_.data();
    launch.levelCount = static_cast<int>(levels_.size());
    launch.outputs = outputs;

    constexpr uint32_t spareTileCount = 256;
    const bool shared = program_.inSharedMemory;
    if (!shared) spareTiles_.reserve(spareTileCount * launch.tileEntries);
    launch.spareTiles = spareTiles_.data();
    for (const uint32_t atOnce = shared ? tileCount_ : spareTileCount; launch.firstTile < tileCount_;
         launch.firstTile += atOnce) {
      stream_.launchWithSharedMemory(program_.kernel, std::min(atOnce, tileCount_ - launch.firstTile),
                                     threadsPerTile, shared ? launch.tileEntries * sizeof(uint32_t) : 0,
                                     launch);
    }
    const int rows = std::ranges::max(levels_, {}, &TiledLevel::rows).rows;
    stream_.launch(findSkips, dim3(divideUp(rows, 2 * lanesPerWarp), launch.levelCount), 2 * lanesPerWarp,
                   launch.levels, outputs);
    clearBatch();
  }

  void clearBatch() {
    batch_.clear(program_.planes);
    levels_.clear();
    tileCount_ = 0;
  }

  CudaStream stream_;
  const Program& program_;
  DeviceBuffer<uint8_t> pixels_;
  LevelBatch batch_;
  std::vector<TiledLevel> levels_;
  uint32_t tileCount_ = 0;
  DeviceBuffer<TiledLevel> deviceLevels_;
  DeviceBuffer<uint32_t> spareTiles_;
  DeviceBuffer<uint32_t> words_;
  DeviceBuffer<Depth> depths_;
  size_t capacity_ = 1 << 14;
  DeviceBuffer<Candidate> candidates_;
  DeviceBuffer<WindowHit> hits_;
  DeviceBuffer<Counter> counts_;
};

template <FeatureType type>
void chooseKernel(int device, Program& program) {
  int mostBytes = 0;
  check(cudaDeviceGetAttribute(&mostBytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), "starting");
  mostBytes -= sizeof(Survivors) + 64;
  program.inSharedMemory = program.launch.tileEntries * sizeof(uint32_t) <= static_cast<size_t>(mostBytes);
  program.kernel = program.inSharedMemory ? detectInTiles<type, true> : detectInTiles<type, false>;
  // The most that there is, since this setting is shared with every other detector.
  check(
      cudaFuncSetAttribute(detectInTiles<type, true>, cudaFuncAttributeMaxDynamicSharedMemorySize, mostBytes),
      "starting");
}

class CudaDetector final : public Detector {
 public:
  CudaDetector(int device, size_t integralBytes, const FlatCascade& cascade) {
    const CudaStream stream(device);
    const CascadeView flat = cascade.view();
    Launch& launch = program_.launch;
    for (const int step : {1, 2}) {
      const TileShape shape = launch.shapes[step - 1] = cascades_[step - 1].upload(cascade, step, stream);
      launch.tileEntries = std::max<size_t>(
          launch.tileEntries, shape.layout.at(0, (shape.rows - 1) * step + flat.window.height + 1));
    }
    stream.wait();
    launch.flatFrom = DetectionRules::flatFrom(flat.window);
    program_.planes = flat.planes;
    program_.integralBytes = integralBytes / 2;
    flat.type == FeatureType::lbp ? chooseKernel<FeatureType::lbp>(device, program_)
                                  : chooseKernel<FeatureType::haar>(device, program_);
    // One image uploads while another is searched and a third downloads.
    for (int i = 0; i < 3; ++i)
      idle_.push_back(workspaces_.emplace_back(std::make_unique<Workspace>(device, program_)).get());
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

  DeviceCascade cascades_[2];
  Program program_;
  std::vector<std::unique_ptr<Workspace>> workspaces_;
  std::vector<Workspace*> idle_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace

std::unique_ptr<Detector> makeCudaDetector(int device, size_t integralBytes, const FlatCascade& cascade) {
  return std::make_unique<CudaDetector>(device, integralBytes, cascade);
}

}  // namespace cascade
