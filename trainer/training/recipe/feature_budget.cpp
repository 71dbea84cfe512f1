#include "trainer/training/recipe/feature_budget.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "trainer/model/window_judge.hpp"
#include "trainer/validation/depth_map.hpp"

namespace cascade {

constexpr size_t sampledWindows = 16'384;

FeatureBudget::FeatureBudget(double featuresPerWindow, const Sheets& typical, bool showsObjects,
                             uint64_t seed)
    : budget_(featuresPerWindow),
      unseenShare_(showsObjects ? 1e-4 : 3e-3),
      survivors_(
          sampleWindows(typical, 0, typical.count(), sampledWindows, Random(seed, Draw::cost), Keep::all)) {}

int FeatureBudget::nextStageSize(const Cascade& cascade) {
  const FinishedModel model = finishedModel(cascade);
  const size_t firstOwn = model.stages.size() - cascade.stages.size();
  const auto reach = [&] {
    return std::min(1.0, static_cast<double>(survivors_.size()) / sampledWindows + unseenShare_);
  };
  for (; stagesCounted_ < model.stages.size(); ++stagesCounted_) {
    if (stagesCounted_ >= firstOwn)
      spent_ += reach() * static_cast<double>(model.stages[stagesCounted_].trees.size());
    // Stages that were trained for a larger budget cannot be undone, so those after them start afresh.
    if (spent_ > budget_) spent_ = 0;
    const FlatCascade first(firstStages(model, stagesCounted_ + 1));
    survivors_ = WindowJudge(first).accepted(survivors_);
  }
  // Of what is left the first stage may take 1/2.5, the second 1/3.5, and so on: some always remains.
  const double share = 1 / (static_cast<double>(cascade.stages.size()) + 2.5);
  return static_cast<int>(std::min(share * (budget_ - spent_) / reach(), 1e9));
}

double measureFeaturesPerWindow(const FlatCascade& cascade, const ImageStore& store,
                                const std::vector<size_t>& backgrounds, const CascadeEngines& engines) {
  const CascadeView view = cascade.view();
  constexpr size_t enoughPixels = 3'000'000;
  size_t pixels = 0;
  for (const size_t i : backgrounds) pixels += store.backgrounds()[i].size.area();
  const std::unique_ptr<WindowDetector> detector = engines.makeDetector(cascade);
  std::atomic<uint64_t> features = 0;
  std::atomic<uint64_t> windows = 0;
  tbb::parallel_for(size_t{0}, backgrounds.size(), divideUp(pixels, enoughPixels), [&](size_t i) {
    const Image image = store.load(backgrounds[i]);
    const DetectionPlan plan = detectionPlan(image.view.size, view.window, {});
    const std::vector<Depth> depths = detector->detect(image.view, plan, Detail::depths).depths;
    const std::vector<size_t> reaching = DepthMap(plan, depths, view.stageCount).survivorCounts();
    for (int stage = 0; stage < view.stageCount; ++stage)
      features += reaching[stage] * (view.stages[stage].endNode - view.stages[stage].firstNode);
    windows += plan.windowCount;
  });
  return static_cast<double>(features) / static_cast<double>(windows);
}

}  // namespace cascade
