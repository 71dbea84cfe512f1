#include "trainer/training/starting_point.hpp"

#include "features/base/errors.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/training/recipe/extension.hpp"

namespace cascade {
namespace {

/// The window and the kind of features are that model's.
Cascade cascadeOnBase(const TrainingSettings& settings) {
  const std::filesystem::path file = modelFileAt(settings.given.extend);
  if (!settings.given.folder.empty()) TrainingFolder(settings.given.folder).requireNotItsOwn(file);
  const auto base = std::make_shared<FinishedModel>(readRunnableModel(file));
  return {paramsToExtend(*base, settings), {}, base};
}

void requirePortable(const Cascade& cascade) {
  const std::string why = whyNotPortable(finishedModel(cascade));
  if (!why.empty())
    throw UsageError("`portable` cannot be met, since the model to go on from is not portable: {}", why);
  requirePortableParams(cascade.params);
}

}  // namespace

Fingerprint fingerprintOf(const WindowSet& samples) {
  return {samples.size(), hashBytes(std::as_bytes(samples.pixels()))};
}

StartingPoint::StartingPoint(TrainingSettings given, const WeightClues& clues, const Log& log)
    : settings(std::move(given)), cascade{settings.params, {}} {
  if (!settings.given.extend.empty()) cascade = cascadeOnBase(settings);
  if (!settings.given.restart && !settings.given.folder.empty())
    saved = TrainingFolder(settings.given.folder, log).load(settings.stageCount, clues);
  if (saved) {
    requireSameMethod(settings, cascade.base.get(), *saved);
    cascade = saved->cascade;
    if (saved->checkpoint) settings.savedBackgrounds = saved->checkpoint->backgrounds;
    overridden = overriddenOptions(settings, cascade.params, log);
    if (const FeatureParams& features = cascade.params.features;
        features.type == FeatureType::haar &&
        settings.given.threeBandWeight.value_or(features.threeBandWeight) != features.threeBandWeight)
      overridden.push_back(fmt::format("its three-band weight is {}", features.threeBandWeight));
    // Neither the data nor the recipe may change these any more.
    settings.given.width = cascade.params.features.window.width;
    settings.given.height = cascade.params.features.window.height;
    settings.given.maxWeakCount = cascade.params.boosting.maxWeakCount;
    if (settings.given.minHitRate) settings.given.minHitRate = cascade.params.boosting.minHitRate;
  }
  settings.params = cascade.params;
  if (settings.given.portable) requirePortable(cascade);
  if (const std::optional<Size> window = fixedWindow(); window && settings.given.portable)
    requirePortableWindow(*window);
  if (settings.given.baseFormatSave && cascade.params.features.type != FeatureType::haar)
    throw UsageError(
        "`base_format_save` works only with `feature_type` HAAR: the old format has no LBP features");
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
  if (saved && saved->checkpoint) {
    checkpoint.nextDraw = resumePosition(*saved->checkpoint, checkpoint.backgrounds);
    checkpoint.acceptanceRatio = saved->checkpoint->acceptanceRatio;
  }
  return checkpoint;
}

}  // namespace cascade
