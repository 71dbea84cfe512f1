#include "trainer/mining/scanner.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <atomic>
#include <opencv2/core.hpp>

#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/processor.hpp"
#include "features/cascade/integral_band.hpp"
#include "trainer/mining/row_filter.hpp"

namespace cascade {
namespace {

Size transposed(Size size) { return {size.height, size.width}; }

/// About how many vectors cover the windows, with lanes along `across`.
size_t vectorCount(ScanAxis across, ScanAxis down) {
  return static_cast<size_t>(std::min(across.count, across.at(across.count) / maxLanes + 1)) * down.count;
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
  void scan(CascadeView cascade, ImageView source, const ScanLevel& level, bool turned, ScanHit place) {
    const Size window = turned ? transposed(cascade.window) : cascade.window;
    band_.start(source, turned ? transposed(level.size) : level.size, cascade.planes, window.height);
    const IntegralLayout layout = turned ? band_.layout().transposed() : band_.layout();
    placed_.place(cascade, layout);
    const PlacedView placed = placed_.view();
    listRows(level, turned);
    for (const auto& [y, grid] : rows_) {
      const uint32_t* row = band_.rowsFrom(y);
      kept_.clear();
      filterRow(placed, row, columns_[grid], kept_);
      for (const int x : kept_) hits.push_back({place.job, place.level, turned ? y : x, turned ? x : y});
    }
  }

  std::vector<ScanHit> hits;

 private:
  void listRows(const ScanLevel& level, bool turned) {
    rows_.clear();
    if (columns_.size() < level.grids.size()) columns_.resize(level.grids.size());
    for (size_t i = 0; i < level.grids.size(); ++i) {
      const ScanAxis across = turned ? level.grids[i].y : level.grids[i].x;
      const ScanAxis down = turned ? level.grids[i].x : level.grids[i].y;
      positions_.resize(across.count);
      for (int k = 0; k < across.count; ++k) positions_[k] = across.at(k);
      selectColumns(positions_, columns_[i]);
      for (int k = 0; k < down.count; ++k) rows_.emplace_back(down.at(k), i);
    }
    std::ranges::sort(rows_);
  }

  IntegralBand band_;
  PlacedCascade placed_;
  std::vector<std::pair<int, size_t>> rows_;  ///< with the grid of each
  std::vector<RowColumns> columns_;           ///< per grid
  std::vector<int> positions_;
  std::vector<int> kept_;
};

class CpuScanner final : public Scanner {
 public:
  std::optional<std::vector<ScanHit>> scan(const FlatCascade& cascade, std::span<const ScanJob> jobs,
                                           size_t hitLimit, const std::stop_token& stop) override {
    for (LevelScanner& worker : workers_) worker.hits.clear();
    std::atomic<size_t> hitCount = 0;
    const CascadeView view = cascade.view();
    const auto turns = [&](const ScanLevel& level) { return !view.planes.tilted && prefersTranspose(level); };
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
        worker.scan(view, turned ? asView(turnedImage) : image, plan[level], turned, {job, level});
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
