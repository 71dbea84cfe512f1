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

Fingerprint fingerprintOf(const WindowSet& samples) {
  return {samples.size(), hashBytes(std::as_bytes(samples.pixels()))};
}

/// Recipes whose record has no pass rate widened each box to the window, and mined only between the boxes. So
/// the same files have other fingerprints there.
bool widenedItsBoxes(const SavedRun& saved) {
  const auto isPassRate = [](const std::string& flag) { return flag.starts_with("--pass-rate"); };
  return saved.recipe && std::ranges::none_of(saved.recipe->flags, isPassRate);
}

uint64_t hardNegativesOf(const TrainingInputs& inputs) {
  return inputs.negatives.hard ? inputs.negatives.hard->fingerprint().hash : 0;
}

/// Only the flags that the user gave, of those that both records have.
RecipeRecord givenPartOf(RecipeRecord record, const RecipeRecord& other, const std::set<std::string>& given) {
  const auto nameOfFlag = [](const std::string& flag) { return flag.substr(0, flag.find(' ')); };
  std::erase_if(record.flags, [&](const std::string& flag) {
    return !given.contains(nameOfFlag(flag)) ||
           std::ranges::count(other.flags, nameOfFlag(flag), nameOfFlag) == 0;
  });
  return record;
}

void requirePortable(const Cascade& cascade) {
  const std::string why = whyNotPortable(finishedModel(cascade));
  if (!why.empty())
    throw UsageError("--portable cannot be met, since the model to go on from is not portable: {}", why);
  checkPortableParams(cascade.params);
}

}  // namespace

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

Changes StartingPoint::changedPositives(const Crops& positives) const {
  if (!saved || !saved->checkpoint) return {};
  const Fingerprint now = fingerprintOf(positives.windows);
  // An export of the first stages may come with the samples of the last.
  const auto isKnown = [&](Fingerprint samples) {
    return samples == saved->checkpoint->positives || samples == saved->latestPositives;
  };
  if (isKnown(now) ||
      (widenedItsBoxes(*saved) &&
       isKnown(fingerprintOf(readPatches(options, positives.windows.window()).crops.windows))))
    return {};
  return changedSamples("positive samples", saved->checkpoint->positives, now);
}

Changes StartingPoint::otherChanges(const TrainingInputs& inputs) const {
  Changes changes;
  const auto add = [&](const Changes& more) { changes.insert(changes.end(), more.begin(), more.end()); };
  if (!saved || !saved->checkpoint) return changes;
  const Checkpoint& before = *saved->checkpoint;
  const bool widened = widenedItsBoxes(*saved);
  if (saved->recipe) {
    const RecipeRecord now = recordOf(inputs.options);
    add(widened ? changedRecipe(givenPartOf(*saved->recipe, now, options.givenFlags),
                                givenPartOf(now, *saved->recipe, options.givenFlags))
                : changedRecipe(*saved->recipe, now));
  }
  Fingerprint backgrounds = inputs.negatives.backgrounds.fingerprint();
  if (widened && backgrounds != before.backgrounds) {
    backgrounds = readNegatives(options, readPatches(options, cascade.params.features.window),
                                AnnotatedAs::partsWithoutObjects, HostBudget(options.memory))
                      .backgrounds.fingerprint();
  }
  add(changedSamples("background images", before.backgrounds, backgrounds));
  if (before.hardNegatives.value_or(hardNegativesOf(inputs)) != hardNegativesOf(inputs))
    changes.emplace_back("the hard negatives changed since the last stage was trained");
  if (before.acceptanceRatio <= options.acceptanceRatioBreak &&
      options.acceptanceRatioBreak != before.acceptanceRatioBreak)
    changes.push_back(fmt::format("-acceptanceRatioBreakValue {} would have ended training sooner",
                                  options.acceptanceRatioBreak));
  // An export need not repeat the counts.
  const auto counts = [&](const char* flag) {
    return options.givenFlags.contains(flag) ||
           (!widened && std::cmp_less(cascade.stages.size(), options.stageCount));
  };
  if (counts("-numPos")) add(changedCount("-numPos", before.positiveCount, inputs.options.positiveCount));
  if (counts("-numNeg")) add(changedCount("-numNeg", before.negativeCount, inputs.options.negativeCount));
  return changes;
}

}  // namespace cascade
