#include "trainer/mining/scanner.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <opencv2/core.hpp>

#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/processor.hpp"
#include "trainer/detection/window_sieve.hpp"

namespace cascade {
namespace {

/// About how many vectors cover the windows, with lanes along `across`.
size_t vectorCount(ScanAxis across, ScanAxis down) {
  return static_cast<size_t>(std::min(across.count, across.at(across.count) / (2 * maxLanes) + 1)) *
         down.count;
}

/// Vector lanes hold neighbours in a row, so a grid that is denser down columns is scanned transposed.
bool prefersTranspose(const ScanLevel& level) {
  size_t asItIs = 0;
  size_t turned = 0;
  for (const ScanGrid& grid : level.grids) {
    asItIs += vectorCount(grid.x, grid.y);
    turned += vectorCount(grid.y, grid.x);
  }
  return 3 * turned < 2 * asItIs;
}

/// One thread's scratch and results.
class LevelScanner {
 public:
  /// With `turned`, `source` is transposed, while `level` and the hits keep the original orientation.
  void scan(CpuCascade& cascade, ImageView source, const ScanLevel& level, bool turned, ScanHit place) {
    const Size size = turned ? level.size.transposed() : level.size;
    sieve_.start(cascade, {source, size, false, turned});
    listRows(level, turned, size);
    for (std::span<const int> rest = rows_; !rest.empty();) {
      const std::span rows(rest.begin(), std::ranges::lower_bound(rest, rest[0] + sieve_.bandHeight()));
      rest = rest.subspan(rows.size());
      sieve_.startBand(rows.front(), rows.back());
      for (int run = 0; run < runsPerRow_; ++run) {
        for (const int y : rows) sieve_.addRun(run, y, wanted_[y * runsPerRow_ + run]);
      }
      sieve_.normalise();
      for (int stage = 0; stage < cascade.view.stageCount && sieve_.runStage(stage);) ++stage;
      for (size_t run = 0; run < sieve_.alive().size(); ++run) {
        forEachBit(sieve_.alive()[run], [&](int bit) {
          const int x = static_cast<int>(run / rows.size()) * runLength + bit;
          const int y = rows[run % rows.size()];
          hits.push_back({place.job, place.level, turned ? y : x, turned ? x : y});
        });
      }
    }
  }

  std::vector<ScanHit> hits;

 private:
  static constexpr int runLength = WindowSieve::runLength;

  void listRows(const ScanLevel& level, bool turned, Size size) {
    runsPerRow_ = divideUp(size.width, runLength);
    wanted_.assign(static_cast<size_t>(runsPerRow_) * size.height, 0);
    rows_.clear();
    for (const ScanGrid& grid : level.grids) {
      columns_.assign(runsPerRow_, 0);
      (turned ? grid.y : grid.x).forEach([&](unsigned x) {
        columns_[x / runLength] |= uint64_t{1} << x % runLength;
      });
      (turned ? grid.x : grid.y).forEach([&](int y) {
        rows_.push_back(y);
        for (int run = 0; run < runsPerRow_; ++run) wanted_[y * runsPerRow_ + run] |= columns_[run];
      });
    }
    std::ranges::sort(rows_);
    rows_.erase(std::ranges::unique(rows_).begin(), rows_.end());
  }

  WindowSieve sieve_;
  int runsPerRow_ = 0;
  std::vector<int> rows_;         ///< those that have windows
  std::vector<uint64_t> wanted_;  ///< the runs of each row of the level
  std::vector<uint64_t> columns_;
};

class CpuScanner final : public Scanner {
 public:
  std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                           size_t hitLimit, const std::stop_token& stop) override {
    for (LevelScanner& worker : workers_) worker.hits.clear();
    std::atomic<size_t> hitCount = 0;
    CpuCascade shared(cascade, JudgeAs::trainer);
    const auto turns = [&](const ScanLevel& level) {
      return !shared.view.planes.tilted && prefersTranspose(level);
    };
    tbb::parallel_for(uint32_t{0}, static_cast<uint32_t>(jobs.size()), [&](uint32_t job) {
      const ScanPlan& plan = *jobs[job].plan;
      const ImageView image = jobs[job].image;
      cv::Mat turnedImage;
      if (std::ranges::any_of(plan, turns)) cv::transpose(asMat(image), turnedImage);
      tbb::parallel_for(uint32_t{0}, static_cast<uint32_t>(plan.size()), [&](uint32_t level) {
        throwIfStopped(stop);
        if (hitCount > hitLimit) return;
        LevelScanner& worker = workers_.local();
        const size_t before = worker.hits.size();
        const bool turned = turns(plan[level]);
        worker.scan(shared, turned ? asView(turnedImage) : image, plan[level], turned, {job, level});
        hitCount += worker.hits.size() - before;
      });
    });
    if (hitCount > hitLimit) return std::nullopt;
    std::vector<ScanHit> hits;
    for (const LevelScanner& worker : workers_)
      hits.insert(hits.end(), worker.hits.begin(), worker.hits.end());
    return hits;
  }

 private:
  tbb::enumerable_thread_specific<LevelScanner> workers_;
};

}  // namespace

std::unique_ptr<Scanner> makeCpuScanner() { return std::make_unique<CpuScanner>(); }

}  // namespace cascade
