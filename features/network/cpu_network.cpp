#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <cstring>

#include "features/network/task_plan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/network/cpu_network.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, channelGranule>;
constexpr int vectorWidth = hn::MaxLanes(Floats());
/// A tile's sums, a row of the right matrix and one left element must fit the registers.
constexpr int tileRows = 6;
constexpr int mostVectors = HWY_ARCH_X86 && vectorWidth < 16 ? 2 : 4;

template <int vectors>
HWY_NOINLINE void multiplyTile(const Product& task, int firstRow, int firstColumn) {
  const Floats floats;
  const ptrdiff_t pitch = task.columns;
  const float* lefts[tileRows];
  hn::Vec<Floats> sums[tileRows][vectors];
#pragma GCC unroll 6
  for (int row = 0; row < tileRows; ++row) {
    lefts[row] = task.left + task.rowOffsets[std::min(firstRow + row, task.rows - 1)];
#pragma GCC unroll 4
    for (auto& sum : sums[row]) sum = hn::Zero(floats);
  }
  const float* right = task.right + firstColumn;
  for (const int offset : std::span(task.depthOffsets, task.depth)) {
    hn::Vec<Floats> rights[vectors];
#pragma GCC unroll 4
    for (ptrdiff_t i = 0; i < vectors; ++i) rights[i] = hn::LoadU(floats, right + i * vectorWidth);
#pragma GCC unroll 6
    for (int row = 0; row < tileRows; ++row) {
      const auto left = hn::Set(floats, lefts[row][offset]);
#pragma GCC unroll 4
      for (int i = 0; i < vectors; ++i) sums[row][i] = hn::MulAdd(left, rights[i], sums[row][i]);
    }
    right += pitch;
  }
  const auto scale = hn::Set(floats, task.scale);
  const auto addedScale = hn::Set(floats, task.addedScale);
  const auto least = hn::Set(floats, task.least);
  const float* added = task.added;
  const ptrdiff_t addedPitch = task.addedPitch;
  float* out = task.out;
  const int lastRow = task.rows - 1;
#pragma GCC unroll 6
  for (int row = 0; row < tileRows; ++row) {
    const int y = std::min(firstRow + row, lastRow);
#pragma GCC unroll 4
    for (int i = 0; i < vectors; ++i) {
      const int x = firstColumn + i * vectorWidth;
      auto value = hn::Mul(scale, sums[row][i]);
      if (added != nullptr)
        value = hn::Add(value, hn::Mul(addedScale, hn::LoadU(floats, added + y * addedPitch + x)));
      hn::StoreU(hn::Max(value, least), floats, out + y * pitch + x);
    }
  }
}

/// Multiplies the columns from `first` on, in tiles of up to so many vectors.
template <int vectors>
void multiplyColumns(const Product& task, int first) {
  for (; task.columns - first >= vectors * vectorWidth; first += vectors * vectorWidth) {
    for (int row = 0; row < task.rows; row += tileRows) multiplyTile<vectors>(task, row, first);
  }
  if constexpr (vectors > 1) multiplyColumns<vectors - 1>(task, first);
}

void perform(const Product& task) {
  multiplyColumns<mostVectors>(task, 0);
  if (task.columnSums == nullptr) return;
  const Floats floats;
  for (int column = 0; column < task.columns; column += vectorWidth) {
    auto sum = hn::Zero(floats);
    for (ptrdiff_t k = 0; k < task.depth; ++k)
      sum = hn::Add(sum, hn::LoadU(floats, task.right + k * task.columns + column));
    hn::StoreU(sum, floats, task.columnSums + column);
  }
}

/// The task is a copy, which its own results cannot overwrite.
template <class Elementwise>
HWY_NOINLINE void perform(const Elementwise task) {
  for (int row = 0; row < task.rows; ++row) {
    for (int column = 0; column < task.columns; column += Elementwise::granule)
      task.template run<Elementwise::granule>(row, column);
  }
}

void runLane(const Lane& lane) {
  for (const std::vector<Task>& step : lane) {
    for (const Task& task : step) std::visit([](const auto& each) { perform(each); }, task);
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(runLane);

namespace {

class CpuNetworkEngine final : public NetworkEngine {
 public:
  void* allocate(size_t bytes) override {
    const auto& block = blocks_.emplace_back(hwy::AllocateAligned<uint8_t>(bytes));
    if (!block) throw std::bad_alloc();
    return std::memset(block.get(), 0, bytes);
  }
  void upload(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }
  void download(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }

  std::function<void()> prepare(const TaskPlan& plan) override {
    return [plan] {
      for (const std::vector<Lane>& lanes : plan.phases) {
        // Isolated, or a waiting thread would start on another image and hold this one up.
        tbb::this_task_arena::isolate([&] {
          tbb::parallel_for(
              size_t{0}, lanes.size(), [&](size_t i) { HWY_DYNAMIC_DISPATCH(runLane)(lanes[i]); },
              tbb::simple_partitioner());
        });
      }
    };
  }

  int laneCount() const override { return threads_; }
  /// They fill the linear layer's tile, and their activations stay in a core's cache.
  int cropsPerLane() const override { return 6; }

 private:
  int threads_ = tbb::this_task_arena::max_concurrency();
  std::vector<hwy::AlignedFreeUniquePtr<uint8_t[]>> blocks_;
};

}  // namespace

std::unique_ptr<NetworkEngine> makeCpuNetworkEngine() { return std::make_unique<CpuNetworkEngine>(); }

}  // namespace cascade
#endif
