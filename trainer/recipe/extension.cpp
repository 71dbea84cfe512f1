#include "trainer/recipe/extension.hpp"

#include <spdlog/spdlog.h>
#include <tbb/parallel_for.h>

#include <atomic>

#include "features/exponential.hpp"
#include "features/opencv_view.hpp"
#include "samples/io/errors.hpp"
#include "samples/io/interruption.hpp"
#include "trainer/detection/grouping.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"
#include "trainer/model/window_judge.hpp"
#include "trainer/validation/assessment.hpp"

namespace cascade {
namespace {

std::vector<WindowFraming> framingsToTry() {
  std::vector<WindowFraming> framings;
  for (int scale = -5; scale <= 5; ++scale) {
    for (int y = -4; y <= 4; ++y) {
      for (int x = -3; x <= 3; ++x)
        framings.push_back({0.05F * static_cast<float>(x), 0.05F * static_cast<float>(y),
                            exponential(0.09F * static_cast<float>(scale))});
    }
  }
  return framings;
}

}  // namespace

ModelParams paramsToExtend(const FinishedModel& base, const TrainOptions& options) {
  ModelParams params = options.params;
  const FeatureParams& theirs = base.params.features;
  const auto take = [&](const char* flag, auto& own, auto value, const auto& shown) {
    if (own != value && options.givenFlags.contains(flag))
      throw UsageError("{} has {} {}, and the added stages must too", options.recipe.baseModel.string(), flag,
                       shown);
    own = value;
  };
  take("-featureType", params.features.type, theirs.type, nameOf(theirs.type));
  take("-w", params.features.window.width, theirs.window.width, theirs.window.width);
  take("-h", params.features.window.height, theirs.window.height, theirs.window.height);
  checkLimits(params);
  return params;
}

WindowFraming framingOf(const FlatCascade& base, std::span<const ObjectPatch> objects,
                        const TrainOptions& options) {
  constexpr size_t drawsEach = 96;
  const WindowJudge judge(base);
  const std::vector<WindowFraming> framings = framingsToTry();
  std::vector<int> counts(framings.size());
  tbb::parallel_for(size_t{0}, framings.size(), [&](size_t i) {
    const ObjectPainter painter{objects,
                                base.view().window,
                                {.shift = 0.5, .scale = 0.04, .mirror = options.recipe.variation.mirror},
                                framings[i]};
    WindowSet windows(painter.window, drawsEach);
    for (size_t draw = 0; draw < drawsEach; ++draw)
      painter.paint(draw * objects.size() / drawsEach, Random(options.seed, Draw::framing)[draw],
                    windows[draw]);
    counts[i] = static_cast<int>(judge.accepted(windows).size());
  });
  const int most = std::ranges::max(counts);
  if (std::cmp_less(8 * most, drawsEach)) {
    throw Error(
        "{} finds only {} of {} positives that were tried, in any framing. Added stages cannot win any back: "
        "is it a model of this object?",
        options.recipe.baseModel.string(), most, drawsEach);
  }
  // The middle of the peak, which is steadier than its top.
  WindowFraming sum{0, 0, 0};
  float total = 0;
  for (size_t i = 0; i < framings.size(); ++i) {
    const auto weight = static_cast<float>(std::max(0, 3 * counts[i] - 2 * most));
    sum = {sum.x + weight * framings[i].x, sum.y + weight * framings[i].y,
           sum.scale + weight * framings[i].scale};
    total += weight;
  }
  const WindowFraming framing{sum.x / total, sum.y / total, sum.scale / total};
  spdlog::info(
      "the model's window is {:.2f} times the size of the positives' boxes, and lies {:+.2f} of a box to the "
      "right and {:+.2f} lower",
      framing.scale, framing.x, framing.y);
  return framing;
}

size_t countDetections(const FlatCascade& cascade, const ImageStore& images, const Backend& backend,
                       const std::stop_token& stop) {
  const std::unique_ptr<Detector> detector = backend.makeDetector(cascade);
  std::atomic<size_t> count = 0;
  tbb::parallel_for(size_t{0}, images.backgrounds().size(), [&](size_t i) {
    throwIfStopped(stop);
    const Size window = cascade.view().window;
    const PictureLabels& labels = images.backgrounds()[i].labels;
    count += std::ranges::count_if(
        detectObjects(*detector, images.load(i).view, window, {}, usualNeighbours),
        [&](const Detection& found) { return labels.allowNegative(asCvRect(found.box), window, 0); });
  });
  return count;
}

}  // namespace cascade
