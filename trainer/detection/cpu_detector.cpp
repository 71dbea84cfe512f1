#include "trainer/detection/window_detector.hpp"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <bit>
#include <map>
#include <mutex>

#include "features/cascade/integral_band.hpp"
#include "trainer/detection/detection_row.hpp"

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

class CpuDetector final : public WindowDetector {
 public:
  explicit CpuDetector(FlatCascade cascade) : cascade_(std::move(cascade)) {}

  WindowResults detect(ImageView image, const DetectionPlan& plan, Detail detail) override {
    WindowResults results;
    if (detail == Detail::depths) results.depths.resize(plan.windowCount);
    std::vector<Stripe> stripes = stripesOf(plan, cascade_.view().window.height);
    // Isolated, or a waiting thread would start on another image and hold this one up.
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(
          size_t{0}, stripes.size(),
          [&](size_t i) { scan(image, plan.levels[stripes[i].level], stripes[i], results.depths); },
          tbb::simple_partitioner());
    });
    for (const Stripe& stripe : stripes)
      results.hits.insert(results.hits.end(), stripe.hits.begin(), stripe.hits.end());
    return results;
  }

 private:
  void scan(ImageView image, const DetectionLevel& level, Stripe& stripe, std::vector<Depth>& depths) {
    const CascadeView cascade = cascade_.view();
    const ScanGrid& grid = level.grid;
    thread_local IntegralBand band;
    // Widths in powers of two, so that a few placed cascades serve every level of every image.
    band.start(image, level.size, cascade.planes, cascade.window.height,
               {.firstRow = grid.y.at(stripe.firstRow),
                .leastWidth = static_cast<int>(std::bit_ceil(static_cast<unsigned>(level.size.width))),
                .dealt = grid.x.step == 2});
    const PlacedView placed = placedIn(band);
    for (int row = stripe.firstRow; row < stripe.endRow; ++row) {
      const size_t first = level.numberOf(0, row);
      detectRow(placed,
                {band.rowsFrom(grid.y.at(row)), stripe.level, row, grid.x.count,
                 depths.empty() ? nullptr : depths.data() + first},
                stripe.hits);
    }
  }

  PlacedView placedIn(const IntegralBand& band) {
    const std::scoped_lock lock(mutex_);
    const auto [entry, isNew] = placed_.try_emplace({band.layout().y, band.dealtPitch()});
    if (isNew) entry->second.place(cascade_.view(), band.layout(), band.dealtPitch());
    return entry->second.view();
  }

  FlatCascade cascade_;
  std::mutex mutex_;
  std::map<std::pair<int, int>, PlacedCascade> placed_;
};

}  // namespace

std::unique_ptr<WindowDetector> makeCpuDetector(const FlatCascade& cascade) {
  return std::make_unique<CpuDetector>(cascade);
}

}  // namespace cascade
