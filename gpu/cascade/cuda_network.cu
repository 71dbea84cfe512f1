#include <algorithm>
#include <climits>

#include "features/network/task_plan.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/cascade/network_kernels.cuh"

namespace cascade {
namespace {

using Launch = std::function<void()>;

class CudaNetworkEngine final : public NetworkEngine {
 public:
  explicit CudaNetworkEngine(int device) : stream_(device) {}
  ~CudaNetworkEngine() override { cudaStreamSynchronize(stream_.get()); }

  /// Out of large blocks, since a plan has hundreds of small arrays.
  void* allocate(size_t bytes) override {
    constexpr size_t alignment = 256, blockBytes = 8 << 20;
    bytes = roundUp(bytes, alignment);
    if (bytes > roomLeft_) {
      stream_.activate();
      DeviceBuffer<uint8_t> block;
      block.clearAsync(std::max(bytes, blockBytes), stream_);
      blocks_.push_back(std::move(block));
      if (bytes >= blockBytes) return blocks_.back().data();
      room_ = blocks_.back().data();
      roomLeft_ = blockBytes;
    }
    roomLeft_ -= bytes;
    return std::exchange(room_, room_ + bytes);
  }

  void upload(void* to, const void* from, size_t bytes) override {
    stream_.activate();
    throwOnError(cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream_.get()), "uploading");
  }

  void download(void* to, const void* from, size_t bytes) override {
    stream_.activate();
    throwOnError(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream_.get()), "downloading");
    stream_.wait();
  }

  /// The launches are too short to be made one by one, so they become a graph.
  std::function<void()> prepare(const TaskPlan& plan) override {
    stream_.activate();
    const std::vector<Launch> launches = launchesOf(plan);
    constexpr const char* doing = "recording a network's kernels";
    throwOnError(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeThreadLocal), doing);
    for (const Launch& launch : launches) launch();
    cudaGraph_t recorded = nullptr;
    throwOnError(cudaStreamEndCapture(stream_.get(), &recorded), doing);
    const std::shared_ptr<CUgraph_st> graph(recorded, cudaGraphDestroy);
    cudaGraphExec_t made = nullptr;
    throwOnError(cudaGraphInstantiate(&made, recorded, 0), doing);
    return [this, ready = std::shared_ptr<CUgraphExec_st>(made, cudaGraphExecDestroy)] {
      stream_.activate();
      throwOnError(cudaGraphLaunch(ready.get(), stream_.get()), "launching a network's kernels");
    };
  }

  int laneCount() const override { return INT_MAX; }
  int cropsPerLane() const override { return 32; }

 private:
  std::vector<Launch> launchesOf(const TaskPlan& plan) {
    std::vector<Launch> launches;
    for (const std::vector<Lane>& lanes : plan.phases) {
      for (size_t step = 0; step < std::ranges::max(lanes, {}, &Lane::size).size(); ++step) {
        std::vector<Task> byKind[std::variant_size_v<Task>];
        for (const Lane& lane : lanes) {
          if (step >= lane.size()) continue;
          for (const Task& task : lane[step]) byKind[task.index()].push_back(task);
        }
        for (const std::vector<Task>& tasks : byKind) {
          if (tasks.empty()) continue;
          std::visit([&]<class Kind>(const Kind&) { launches.push_back(launchOf(allAs<Kind>(tasks))); },
                     tasks[0]);
        }
      }
    }
    return launches;
  }

  template <class Kind>
  static std::vector<Kind> allAs(const std::vector<Task>& tasks) {
    std::vector<Kind> all;
    for (const Task& task : tasks) all.push_back(std::get<Kind>(task));
    return all;
  }

  template <class Elementwise>
  Launch launchOf(const std::vector<Elementwise>& tasks) {
    int most = 0;
    for (const Elementwise& task : tasks)
      most = std::max(most, task.rows * (task.columns / widthOnGpu<Elementwise>));
    const dim3 blocks(divideUp(most, threadsOfElements), tasks.size());
    return [this, blocks, placed = copiedTo(*this, tasks)] {
      stream_.launch(runElements<Elementwise>, blocks, threadsOfElements, placed);
    };
  }

  Launch launchOf(std::vector<Product> tasks) {
    // The longest sums start first, or they would be left running alone.
    std::ranges::stable_sort(tasks, std::greater(), &Product::depth);
    // Too few large tiles would leave most of the GPU idle, while each takes long.
    constexpr size_t enoughTiles = 256;
    return tilesOf<LargeTile>(tasks).size() >= enoughTiles ? launchInTiles<LargeTile>(tasks)
                                                           : launchInTiles<SmallTile>(tasks);
  }

  template <class Shape>
  Launch launchInTiles(const std::vector<Product>& tasks) {
    const std::vector<ProductTile> tiles = tilesOf<Shape>(tasks);
    return [this, count = tiles.size(), products = copiedTo(*this, tasks), placed = copiedTo(*this, tiles)] {
      stream_.launch(multiplyTiles<Shape>, count, Shape::threads, products, placed);
    };
  }

  template <class Shape>
  static std::vector<ProductTile> tilesOf(const std::vector<Product>& tasks) {
    std::vector<ProductTile> tiles;
    for (int task = 0; task < std::ssize(tasks); ++task) {
      for (int row = 0; row < tasks[task].rows; row += Shape::rows) {
        for (int column = 0; column < tasks[task].columns; column += Shape::columns)
          tiles.push_back({task, row, column});
      }
    }
    return tiles;
  }

  CudaStream stream_;
  std::vector<DeviceBuffer<uint8_t>> blocks_;
  uint8_t* room_ = nullptr;
  size_t roomLeft_ = 0;
};

}  // namespace

std::unique_ptr<NetworkEngine> makeCudaNetworkEngine(int device) {
  return std::make_unique<CudaNetworkEngine>(device);
}

}  // namespace cascade
