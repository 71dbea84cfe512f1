#include "trainer/training/starting_point.hpp"

#include <spdlog/spdlog.h>

#include "features/base/errors.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/training/recipe/extension.hpp"

namespace cascade {
namespace {

/// The window and the kind of features are that model's.
Cascade cascadeOnBase(const TrainingSettings& settings, const TrainingFolder& folder) {
  const std::filesystem::path file = modelFileAt(settings.recipe.baseModel);
  folder.requireNotItsOwn(file);
  const auto base = std::make_shared<FinishedModel>(readRunnableModel(file));
  return {paramsToExtend(*base, settings), {}, base};
}

void requirePortable(const Cascade& cascade) {
  const std::string why = whyNotPortable(finishedModel(cascade));
  if (!why.empty())
    throw UsageError("--portable cannot be met, since the model to go on from is not portable: {}", why);
  requirePortableParams(cascade.params);
}

}  // namespace

Fingerprint fingerprintOf(const WindowSet& samples) {
  return {samples.size(), hashBytes(std::as_bytes(samples.pixels()))};
}

uint64_t hardNegativesOf(const TrainingInputs& inputs) {
  return inputs.negatives.hard ? inputs.negatives.hard->fingerprint().hash : 0;
}

StartingPoint::StartingPoint(TrainingSettings given, const TrainingFolder& folder, const WeightClues& clues)
    : settings(std::move(given)), cascade{settings.params, {}} {
  if (!settings.recipe.baseModel.empty()) cascade = cascadeOnBase(settings, folder);
  if (!settings.restart) saved = folder.load(settings.stageCount, clues);
  if (saved) {
    requireSameMethod(settings, cascade.base.get(), *saved);
    cascade = saved->cascade;
    reportOverriddenFlags(settings, cascade.params);
    overridden = overriddenFlags(settings, cascade.params);
    if (const FeatureParams& features = cascade.params.features;
        features.type == FeatureType::haar &&
        settings.threeBandWeight.value_or(features.threeBandWeight) != features.threeBandWeight)
      overridden.push_back(fmt::format("its three-band weight is {}", features.threeBandWeight));
    settings.givenFlags.insert({"-w", "-h", "-maxWeakCount"});
  }
  settings.params = cascade.params;
  if (settings.recipe.portable) requirePortable(cascade);
  if (const std::optional<Size> window = fixedWindow(); window && settings.recipe.portable)
    requirePortableWindow(*window);
  if (settings.oldFormat && cascade.params.features.type != FeatureType::haar)
    throw UsageError("-baseFormatSave works only with -featureType HAAR: the old format has no LBP features");
}

std::optional<Size> StartingPoint::fixedWindow() const {
  return saved || cascade.base ? std::optional(cascade.params.features.window) : std::nullopt;
}

Checkpoint StartingPoint::checkpointFor(const TrainingInputs& inputs) const {
  Checkpoint checkpoint{.nextDraw = {},
                        .leaves = {},
                        .threeBandWeight = cascade.params.features.threeBandWeight,
                        .positiveCount = inputs.settings.positiveCount,
                        .negativeCount = inputs.settings.negativeCount,
                        .stageCount = settings.stageCount,
                        .acceptanceRatioBreak = settings.acceptanceRatioBreak,
                        .seed = settings.seed,
                        .positives = fingerprintOf(inputs.positives.windows),
                        .backgrounds = inputs.negatives.backgrounds.fingerprint()};
  if (!settings.recipe.isClassic()) checkpoint.hardNegatives = hardNegativesOf(inputs);
  if (saved && saved->checkpoint) {
    checkpoint.nextDraw = resumePosition(*saved->checkpoint, checkpoint.backgrounds);
    checkpoint.acceptanceRatio = saved->checkpoint->acceptanceRatio;
  } else if (!cascade.stages.empty() && settings.recipe.isClassic()) {
    spdlog::warn(
        "stage {} has no checkpoint, so negatives are drawn from the start again, as opencv_traincascade "
        "does",
        cascade.stages.size() - 1);
  }
  return checkpoint;
}

}  // namespace cascade
