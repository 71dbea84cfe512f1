#include "trainer/training/recipe/extension.hpp"

#include <spdlog/spdlog.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "features/base/errors.hpp"
#include "features/base/exponential.hpp"
#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "trainer/detection/grouping.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"
#include "trainer/model/window_judge.hpp"
#include "trainer/validation/assessment.hpp"

namespace cascade {
namespace {

std::vector<WindowPlacement> placementsToTry() {
  std::vector<WindowPlacement> placements;
  for (int scale = -5; scale <= 5; ++scale) {
    for (int y = -4; y <= 4; ++y) {
      for (int x = -3; x <= 3; ++x)
        placements.push_back({0.05F * static_cast<float>(x), 0.05F * static_cast<float>(y),
                              exponential(0.09F * static_cast<float>(scale))});
    }
  }
  return placements;
}

}  // namespace

ModelParams paramsToExtend(const FinishedModel& base, const TrainingSettings& settings) {
  ModelParams params = settings.params;
  const FeatureParams& theirs = base.params.features;
  const auto take = [&](const char* flag, auto& own, auto value, const auto& shown) {
    if (own != value && settings.givenFlags.contains(flag))
      throw UsageError("{} has {} {}, and the added stages must too", settings.recipe.baseModel.string(),
                       flag, shown);
    own = value;
  };
  take("-featureType", params.features.type, theirs.type, nameOf(theirs.type));
  take("-w", params.features.window.width, theirs.window.width, theirs.window.width);
  take("-h", params.features.window.height, theirs.window.height, theirs.window.height);
  requireTrainable(params);
  return params;
}

WindowPlacement findPlacement(const FlatCascade& base, std::span<const ObjectPatch> objects,
                              const TrainingSettings& settings) {
  constexpr size_t drawsEach = 96;
  const WindowJudge judge(base);
  const std::vector<WindowPlacement> placements = placementsToTry();
  std::vector<int> counts(placements.size());
  tbb::parallel_for(size_t{0}, placements.size(), [&](size_t i) {
    const ObjectPainter painter{objects,
                                base.view().window,
                                {.shift = 0.5, .scale = 0.04, .mirror = settings.recipe.variation.mirror},
                                placements[i]};
    WindowSet windows(painter.window, drawsEach);
    for (size_t draw = 0; draw < drawsEach; ++draw)
      painter.paint(draw * objects.size() / drawsEach, Random(settings.seed, Draw::placement)[draw],
                    windows[draw]);
    counts[i] = static_cast<int>(judge.accepted(windows).size());
  });
  const int most = std::ranges::max(counts);
  if (std::cmp_less(8 * most, drawsEach)) {
    throw Error(
        "{} finds only {} of {} positives that were tried, in any framing. Added stages cannot win any back: "
        "is it a model of this object?",
        settings.recipe.baseModel.string(), most, drawsEach);
  }
  // The middle of the peak, which is steadier than its top.
  WindowPlacement sum{0, 0, 0};
  float total = 0;
  for (size_t i = 0; i < placements.size(); ++i) {
    const auto weight = static_cast<float>(std::max(0, 3 * counts[i] - 2 * most));
    sum = {sum.x + weight * placements[i].x, sum.y + weight * placements[i].y,
           sum.scale + weight * placements[i].scale};
    total += weight;
  }
  const WindowPlacement placement{sum.x / total, sum.y / total, sum.scale / total};
  spdlog::info(
      "the model's window is {:.2f} times the size of the positives' boxes, and lies {:+.2f} of a box to the "
      "right and {:+.2f} lower",
      placement.scale, placement.x, placement.y);
  return placement;
}

size_t countDetections(const FlatCascade& cascade, const ImageStore& images, const CascadeEngines& engines,
                       const std::stop_token& stop) {
  const std::unique_ptr<WindowDetector> detector = engines.makeDetector(cascade);
  std::atomic<size_t> count = 0;
  tbb::parallel_for(size_t{0}, images.backgrounds().size(), [&](size_t i) {
    throwIfStopped(stop);
    const Size window = cascade.view().window;
    const PictureLabels& labels = images.backgrounds()[i].labels;
    count += std::ranges::count_if(
        detectObjects(*detector, images.load(i).view, window, {}, usualNeighbours),
        [&](const WindowGroup& found) { return labels.allowNegative(asCvRect(found.box), window, 0); });
  });
  return count;
}

}  // namespace cascade
