#include "apps/cascade_bench/benchmarks.hpp"

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/program.hpp"
#include "features/base/errors.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/windows/image_store.hpp"
#include "trainer/detection/detection_model.hpp"

namespace cascade {
namespace {

ScanPlan densePlan(Size image, Size window) {
  ScanPlan plan;
  for (const DetectionLevel& level : detectionPlan(image, window, {}).levels) {
    plan.push_back({level.size,
                    {{axisUpTo(0, 1, 1, level.size.width - window.width),
                      axisUpTo(0, 1, 1, level.size.height - window.height)}}});
  }
  return plan;
}

}  // namespace

void benchScan(const std::vector<std::filesystem::path>& models, const std::string& backgroundList,
               const Context& context, int runs) {
  printTableHead({"model", "device", "million windows", "accepted", "seconds", "billion windows a second"});
  for (const std::string path : models) {
    const CascadeEngines engines = openRuntime(context).openEngines();
    const FlatCascade model(readRunnableModel(path));
    const Size window = model.view().window;
    const ImageStore images(readDataset({{backgroundList}}, Purpose::backgrounds), {window});
    std::vector<ScanPlan> plans(images.backgrounds().size());
    std::vector<ScanJob> jobs;
    double windows = 0;
    for (uint32_t i = 0; const auto& background : images.backgrounds()) {
      plans[i] = densePlan(background.size, window);
      windows += static_cast<double>(windowCount(plans[i]));
      jobs.push_back({i, background.cached.view, &plans[i]});
      ++i;
    }
    constexpr size_t mostHits = 1 << 24;
    size_t accepted = 0;
    std::vector<double> seconds(runs);
    for (double& time : seconds) {
      const Stopwatch watch;
      const auto hits = engines.scanner->scan(model, jobs, mostHits, {});
      time = watch.elapsed().count();
      if (!hits) throw Error("{} accepts more than {} windows", path, mostHits);
      accepted = hits->size();
    }
    std::ranges::sort(seconds);
    const double median = seconds[runs / 2];
    printNow(fmt::format("| {} | {} | {:.1f} | {} | {:.3f} | {:.2f} |\n", path, engines.description,
                         windows / 1e6, accepted, median, windows / 1e9 / median));
  }
}

}  // namespace cascade
