#include "trainer/detection/window_detector.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <utility>

#include "trainer/detection/window_sieve.hpp"

namespace cascade {
namespace {

/// Rows of one level's grid.
struct Stripe {
  int level = 0;
  int firstRow = 0;
  int endRow = 0;
  std::vector<WindowHit> hits = {};
};

/// Enough to keep all threads busy, and no more: each stripe integrates a window's height of rows again.
std::vector<Stripe> stripesOf(const DetectionPlan& plan, int windowHeight) {
  const size_t share =
      plan.windowCount / (8 * static_cast<size_t>(tbb::this_task_arena::max_concurrency())) + 1;
  std::vector<Stripe> stripes;
  for (int level = 0; level < std::ssize(plan.levels); ++level) {
    const ScanGrid& grid = plan.levels[level].grid;
    const int rows = grid.y.count;
    const int most = std::max(1, rows * grid.y.step / (3 * windowHeight));
    const int height = divideUp(rows, std::min(most, static_cast<int>(divideUp(grid.windowCount(), share))));
    for (int row = 0; row < rows; row += height)
      stripes.push_back({level, row, std::min(rows, row + height)});
  }
  return stripes;
}

/// Runs the detector on one stripe, band by band.
class StripeScan {
 public:
  StripeScan(CpuCascade& cascade, ImageView image, const DetectionLevel& level, Stripe& stripe, Depth* depths)
      : stageCount_(cascade.view.stageCount), level_(level), stripe_(stripe), depths_(depths) {
    sieve_.start(cascade, {image, level.size, level.grid.x.step == 2});
  }

  void run() {
    const int rows = stripe_.endRow - stripe_.firstRow;
    const int height = divideUp(rows, divideUp(rows, divideUp(sieve_.bandHeight(), level_.grid.y.step)));
    for (firstRow_ = stripe_.firstRow; firstRow_ < stripe_.endRow; firstRow_ += height) {
      rowCount_ = std::min(height, stripe_.endRow - firstRow_);
      scanBand();
    }
  }

 private:
  static constexpr int runLength = WindowSieve::runLength;

  int rowOf(size_t run) const { return firstRow_ + static_cast<int>(run % rowCount_); }
  int columnOf(size_t run) const { return static_cast<int>(run / rowCount_) * runLength; }
  uint64_t windowsFrom(int column) const {
    return ~uint64_t{0} >> std::max(0, column + runLength - level_.grid.x.count);
  }

  void scanBand() {
    const ScanGrid& grid = level_.grid;
    sieve_.startBand(grid.y.at(firstRow_), grid.y.at(firstRow_ + rowCount_ - 1));
    // Downwards first, since windows that lie above each other share most of their cache lines.
    for (int column = 0; column < grid.x.count; column += runLength) {
      for (int row = firstRow_; row < firstRow_ + rowCount_; ++row)
        sieve_.addRun(column / runLength, row * grid.y.step, windowsFrom(column));
    }
    noteAlive(flatWindow);
    sieve_.normalise();
    noteAlive(0);
    const std::span<uint64_t> alive = sieve_.alive();
    const std::vector<uint64_t> judged(alive.begin(), alive.end());
    sieve_.runStage(0);
    dropSkipped(judged);
    noteAlive(1);
    for (int stage = 1; stage < stageCount_ && sieve_.runStage(stage); ++stage) noteAlive(stage + 1);
    for (size_t run = 0; run < alive.size(); ++run) {
      forEachBit(alive[run], [&](int bit) {
        stripe_.hits.push_back({stripe_.level, rowOf(run), columnOf(run) + bit, sieve_.margin(run, bit)});
      });
    }
  }

  /// `judged` has the windows that came before the first stage.
  void dropSkipped(std::span<const uint64_t> judged) {
    const std::span<uint64_t> alive = sieve_.alive();
    for (int row = 0; row < rowCount_; ++row) {
      bool skipsFirst = false;
      for (size_t run = row; run < alive.size(); run += rowCount_) {
        const uint64_t rejected = judged[run] & ~alive[run];
        const uint64_t low = skippedWindows(static_cast<uint32_t>(rejected), skipsFirst);
        const uint64_t high = skippedWindows(static_cast<uint32_t>(rejected >> 32), low >> 32 != 0);
        skipsFirst = high >> 32 != 0;
        alive[run] &= ~(low | high << 32);
        if (depths_ != nullptr) note(run, (low | high << 32) & windowsFrom(columnOf(run)), skippedWindow);
      }
    }
  }

  void noteAlive(int depth) {
    for (size_t run = 0; depths_ != nullptr && run < sieve_.alive().size(); ++run) {
      if (sieve_.alive()[run] != 0) note(run, sieve_.alive()[run], depth);
    }
  }

  void note(size_t run, uint64_t windows, int depth) {
    Depth* first = depths_ + level_.numberOf(columnOf(run), rowOf(run));
    if (windows == ~uint64_t{0}) {
      std::fill_n(first, runLength, depth);
    } else {
      forEachBit(windows, [&](int bit) { first[bit] = static_cast<Depth>(depth); });
    }
  }

  static WindowSieve& sieveOfThread() {
    thread_local WindowSieve sieve;
    return sieve;
  }

  WindowSieve& sieve_ = sieveOfThread();
  int stageCount_;
  const DetectionLevel& level_;
  Stripe& stripe_;
  Depth* depths_;  ///< of the whole plan; may be null
  int firstRow_ = 0;
  int rowCount_ = 0;
};

class CpuDetector final : public WindowDetector {
 public:
  explicit CpuDetector(FlatCascade cascade) : flat_(std::move(cascade)) {}

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) override {
    WindowResults results;
    if (detail == Detail::depths) results.depths.resize(plan.windowCount);
    std::vector<Stripe> stripes = stripesOf(plan, cascade_.view.window.height);
    Depth* depths = detail == Detail::depths ? results.depths.data() : nullptr;
    // Isolated, or a waiting thread would start on another image and hold this one up.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(
          size_t{0}, stripes.size(),
          [&](size_t i) {
            StripeScan(cascade_, image, plan.levels[stripes[i].level], stripes[i], depths).run();
          },
          tbb::simple_partitioner());
    });
    for (const Stripe& stripe : stripes)
      results.hits.insert(results.hits.end(), stripe.hits.begin(), stripe.hits.end());
    return results;
  }

 private:
  FlatCascade flat_;
  CpuCascade cascade_{flat_, JudgeAs::detector};
};

}  // namespace

std::unique_ptr<WindowDetector> makeCpuDetector(const FlatCascade& cascade) {
  return std::make_unique<CpuDetector>(cascade);
}

}  // namespace cascade
