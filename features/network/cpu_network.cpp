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

/// Along one axis: the last patch that covers a pixel, the pixel's place in it, and how many patches do.
struct Cover {
  int patch, place, count;
};

/// `first` is where the pixel's channels start in the input and the gradients.
HWY_INLINE void foldPixel(const FoldPatches& task, int crop, Cover y, Cover x, ptrdiff_t first) {
  const Floats floats;
  constexpr int vectors = channelGranule / vectorWidth;
  const ptrdiff_t patchValues = ptrdiff_t{task.kernel} * task.kernel * task.columns;
  const ptrdiff_t toLeftPatch = ptrdiff_t{task.stride} * task.columns - patchValues;
  const ptrdiff_t toUpperPatch =
      ptrdiff_t{task.stride} * task.kernel * task.columns - task.outputSide * patchValues;
  const ptrdiff_t inLastPatch =
      ((crop * task.outputSide + y.patch) * task.outputSide + x.patch) * patchValues +
      ptrdiff_t{y.place * task.kernel + x.place} * task.columns;
  for (int column = 0; column < task.columns; column += channelGranule) {
    hn::Vec<Floats> sums[vectors];
    for (auto& sum : sums) sum = hn::Zero(floats);
    for (int up = 0; up < y.count; ++up) {
      for (int left = 0; left < x.count; ++left) {
        const float* terms = task.patches + (inLastPatch + up * toUpperPatch + left * toLeftPatch + column);
        for (ptrdiff_t i = 0; i < vectors; ++i)
          sums[i] = hn::Add(sums[i], hn::LoadU(floats, terms + i * vectorWidth));
      }
    }
    for (ptrdiff_t i = 0; i < vectors; ++i) {
      const ptrdiff_t at = first + column + i * vectorWidth;
      const auto isActive = hn::Gt(hn::LoadU(floats, task.input + at), hn::Zero(floats));
      hn::StoreU(hn::IfThenElseZero(isActive, sums[i]), floats, task.gradients + at);
    }
  }
}

/// `FoldPatches::run` again, since compilers leave that scalar. The sums have the same order.
HWY_NOINLINE void perform(const FoldPatches task) {
  std::vector<Cover> covers;
  for (int pixel = 0; pixel < task.side; ++pixel) {
    const int patch = std::min(pixel / task.stride, task.outputSide - 1);
    const int place = pixel - patch * task.stride;
    covers.push_back(
        {patch, place, std::min(patch + 1, divideUp(std::max(0, task.kernel - place), task.stride))});
  }
  ptrdiff_t row = 0;
  for (int crop = 0; row < task.rows; ++crop) {
    for (const Cover y : covers) {
      for (const Cover x : covers) foldPixel(task, crop, y, x, row++ * task.columns);
    }
  }
}

/// A batch's crops lie anywhere in many pictures, so each of their lines would otherwise be waited for in
/// turn. Inlined, or GCC drops the call as having no effect.
HWY_INLINE void prefetch(const CropSource& source, int side, int channels) {
  const auto reach = [&](float start, float across, float down, float least, float most) {
    const float middle = start + static_cast<float>(side) * (across + down) / 2;
    const float half = static_cast<float>(side) * (std::abs(across) + std::abs(down)) / 2;
    return std::pair<ptrdiff_t, ptrdiff_t>(within(middle - half, least, most),
                                           within(middle + half, least, most));
  };
  const auto [left, right] = reach(source.x, source.acrossX, source.downX, source.left, source.right);
  const auto [top, bottom] = reach(source.y, source.acrossY, source.downY, source.top, source.bottom);
  constexpr int cacheLine = 64;
  for (ptrdiff_t y = top; y <= bottom; ++y) {
    const uint8_t* row = source.pixels + y * source.pitch * channels;
    for (ptrdiff_t x = left * channels; x < right * channels; x += cacheLine) __builtin_prefetch(row + x);
    __builtin_prefetch(row + right * channels);
  }
}

HWY_NOINLINE void perform(const CutCrops task) {
  for (int row = 0; row < task.rows; ++row) {
    if (row % task.columns == 0) prefetch(task.plans[row / task.columns].source, task.columns, task.channels);
    for (int column = 0; column < task.columns; column += CutCrops::granule)
      task.run<CutCrops::granule>(row, column);
  }
}

/// The task is a copy, which its own results cannot overwrite.
template <class Elementwise>
HWY_NOINLINE void perform(const Elementwise task) {
  // The compiler vectorises these two only as one long loop.
  constexpr bool isOneLoop =
      std::is_same_v<Elementwise, Momentum> || std::is_same_v<Elementwise, EvenColumns>;
  constexpr int width = isOneLoop ? 1 : Elementwise::granule;
  for (int row = 0; row < task.rows; ++row) {
    for (int column = 0; column < task.columns; column += width) task.template run<width>(row, column);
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
