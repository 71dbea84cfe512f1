#include "trainer/starting_point.hpp"

#include <spdlog/spdlog.h>

#include "samples/io/errors.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/recipe/extension.hpp"

namespace cascade {
namespace {

/// The window and the kind of features are that model's.
Cascade cascadeOnBase(const TrainOptions& options, const TrainingFolder& folder) {
  const std::filesystem::path file = modelFileAt(options.recipe.baseModel);
  folder.requireNotItsOwn(file);
  const auto base = std::make_shared<FinishedModel>(readRunnableModel(file));
  return {paramsToExtend(*base, options), {}, base};
}

void requirePortable(const Cascade& cascade) {
  const std::string why = whyNotPortable(finishedModel(cascade));
  if (!why.empty())
    throw UsageError("--portable cannot be met, since the model to go on from is not portable: {}", why);
  checkPortableParams(cascade.params);
}

}  // namespace

Fingerprint fingerprintOf(const WindowSet& samples) {
  return {samples.size(), hashBytes(std::as_bytes(samples.pixels()))};
}

uint64_t hardNegativesOf(const TrainingInputs& inputs) {
  return inputs.negatives.hard ? inputs.negatives.hard->fingerprint().hash : 0;
}

StartingPoint::StartingPoint(TrainOptions given, const TrainingFolder& folder, const WeightClues& clues)
    : options(std::move(given)), cascade{options.params, {}} {
  if (!options.recipe.baseModel.empty()) cascade = cascadeOnBase(options, folder);
  if (!options.restart) saved = folder.load(options.stageCount, clues);
  if (saved) {
    requireSameMethod(options, cascade.base.get(), *saved);
    cascade = saved->cascade;
    reportOverriddenFlags(options, cascade.params);
    overridden = overriddenFlags(options, cascade.params);
    if (const FeatureParams& features = cascade.params.features;
        features.type == FeatureType::haar &&
        options.threeBandWeight.value_or(features.threeBandWeight) != features.threeBandWeight)
      overridden.push_back(fmt::format("its three-band weight is {}", features.threeBandWeight));
    options.givenFlags.insert({"-w", "-h", "-maxWeakCount"});
  }
  options.params = cascade.params;
  if (options.recipe.portable) requirePortable(cascade);
  if (const std::optional<Size> window = fixedWindow(); window && options.recipe.portable)
    checkPortableWindow(*window);
  if (options.oldFormat && cascade.params.features.type != FeatureType::haar)
    throw UsageError("-baseFormatSave works only with -featureType HAAR: the old format has no LBP features");
}

std::optional<Size> StartingPoint::fixedWindow() const {
  return saved || cascade.base ? std::optional(cascade.params.features.window) : std::nullopt;
}

Checkpoint StartingPoint::checkpointFor(const TrainingInputs& inputs) const {
  Checkpoint checkpoint{.nextDraw = {},
                        .leaves = {},
                        .threeBandWeight = cascade.params.features.threeBandWeight,
                        .positiveCount = inputs.options.positiveCount,
                        .negativeCount = inputs.options.negativeCount,
                        .stageCount = options.stageCount,
                        .acceptanceRatioBreak = options.acceptanceRatioBreak,
                        .seed = options.seed,
                        .positives = fingerprintOf(inputs.positives.windows),
                        .backgrounds = inputs.negatives.backgrounds.fingerprint()};
  if (!options.recipe.isClassic()) checkpoint.hardNegatives = hardNegativesOf(inputs);
  if (saved && saved->checkpoint) {
    checkpoint.nextDraw = resumePosition(*saved->checkpoint, checkpoint.backgrounds);
    checkpoint.acceptanceRatio = saved->checkpoint->acceptanceRatio;
  } else if (!cascade.stages.empty() && options.recipe.isClassic()) {
    spdlog::warn(
        "stage {} has no checkpoint, so negatives are drawn from the start again, as opencv_traincascade "
        "does",
        cascade.stages.size() - 1);
  }
  return checkpoint;
}

}  // namespace cascade
