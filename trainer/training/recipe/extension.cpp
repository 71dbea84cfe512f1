#include "trainer/training/recipe/extension.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "features/base/interruption.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/repeatable_math.hpp"
#include "trainer/training/options/field.hpp"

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

/// What detectMultiScale reports in all the images, at its default settings, away from their boxes.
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

}  // namespace

ModelParams paramsToExtend(const FinishedModel& base, const TrainingSettings& settings) {
  ModelParams params = settings.params;
  const FeatureParams& theirs = base.params.features;
  const auto take = [&](const char* name, const auto& given, auto& own, auto value) {
    if (given && own != value)
      throw UsageError("{} has `{}` {}, and the added stages must too", settings.given.extend.string(), name,
                       asText(value));
    own = value;
  };
  take("feature_type", settings.given.featureType, params.features.type, theirs.type);
  take("width", settings.given.width, params.features.window.width, theirs.window.width);
  take("height", settings.given.height, params.features.window.height, theirs.window.height);
  requireTrainable(params);
  return params;
}

WindowPlacement findPlacement(const FlatCascade& base, std::span<const ObjectPatch> objects,
                              const TrainingContext& context) {
  const TrainingSettings& settings = context.settings;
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
        settings.given.extend.string(), most, drawsEach);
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
  context.log.info(
      "the model's window is {:.2f} times the size of the positives' boxes, and lies {:+.2f} of a box to the "
      "right and {:+.2f} lower",
      placement.scale, placement.x, placement.y);
  return placement;
}

RecallGuard::RecallGuard(const TrainingContext& context, std::unique_ptr<HeldOutSet> scenes,
                         const FinishedModel& base)
    : context_(context), scenes_(std::move(scenes)) {
  const HeldOutFigures figures =
      scenes_->measureFurther(FlatCascade(base), context.engines, context.stop).figures();
  baseRecall_ = figures.recall;
  context.emit(figures);
}

bool RecallGuard::keepRecall(Cascade& cascade, const WindowSet& negatives) {
  const double least = baseRecall_ - context_.settings.recipe.mostRecallLoss;
  FlatCascade model(finishedModel(cascade));
  // Scores are log-odds, so the same steps suit any stage.
  for (float step = 0.125F; scenes_->recallOf(model, context_.engines, context_.stop) < least; step *= 1.5F) {
    cascade.stages.back().threshold -= step;
    model = FlatCascade(finishedModel(cascade));
    const size_t rejected = negatives.size() - countPassingLastStage(model, negatives);
    if (10 * rejected < negatives.size()) return false;
  }
  context_.emit(scenes_->measureFurther(model, context_.engines, context_.stop).figures());
  return true;
}

void RecallGuard::report(const Cascade& cascade, const ImageStore* hardNegatives) const {
  const FlatCascade model(finishedModel(cascade));
  context_.log.info("recall on held-out objects: {:.3f} before, {:.3f} after", baseRecall_,
                    scenes_->recallOf(model, context_.engines, context_.stop));
  if (hardNegatives == nullptr) return;
  const auto count = [&](const FlatCascade& with) {
    return countDetections(with, *hardNegatives, context_.engines, context_.stop);
  };
  context_.log.info("false alarms in the hard negatives: {} before, {} after",
                    count(FlatCascade(*cascade.base)), count(model));
}

}  // namespace cascade
