#include "trainer/training/input_changes.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"

namespace cascade {
namespace {

/// Recipes whose record has no pass rate widened each box to the window, and mined only between the boxes. So
/// the same files have other fingerprints there.
bool widenedItsBoxes(const SavedRun& saved) {
  const auto isPassRate = [](const std::string& flag) { return flag.starts_with("--pass-rate"); };
  return saved.recipe && std::ranges::none_of(saved.recipe->flags, isPassRate);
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

}  // namespace

Changes InputChanges::changedPositives(const Crops& positives, const SavedRun& saved) const {
  if (!saved.checkpoint) return {};
  const Fingerprint before = saved.checkpoint->positives;
  const Fingerprint now = fingerprintOf(positives.windows);
  // An export of the first stages may come with the samples of the last.
  const auto isKnown = [&](Fingerprint samples) {
    return samples == before || samples == saved.latestPositives;
  };
  if (isKnown(now) ||
      (widenedItsBoxes(saved) &&
       isKnown(fingerprintOf(readPatches(start_.settings, positives.windows.window()).crops.windows))))
    return {};
  return changedSamples("positive samples", before, now);
}

Changes InputChanges::otherChanges(const TrainingInputs& inputs, const SavedRun& saved) const {
  const TrainingSettings& settings = start_.settings;
  const Cascade& cascade = start_.cascade;
  Changes changes;
  const auto add = [&](const Changes& more) { changes.insert(changes.end(), more.begin(), more.end()); };
  if (!saved.checkpoint) return changes;
  const Checkpoint& before = *saved.checkpoint;
  const bool widened = widenedItsBoxes(saved);
  if (saved.recipe) {
    const RecipeRecord now = recordOf(inputs.settings);
    add(widened ? changedRecipe(givenPartOf(*saved.recipe, now, settings.givenFlags),
                                givenPartOf(now, *saved.recipe, settings.givenFlags))
                : changedRecipe(*saved.recipe, now));
  }
  Fingerprint backgrounds = inputs.negatives.backgrounds.fingerprint();
  if (widened && backgrounds != before.backgrounds) {
    backgrounds = readNegatives(settings, readPatches(settings, cascade.params.features.window),
                                AnnotatedAs::partsWithoutObjects, HostBudget(settings.memory))
                      .backgrounds.fingerprint();
  }
  add(changedSamples("background images", before.backgrounds, backgrounds));
  if (before.hardNegatives.value_or(hardNegativesOf(inputs)) != hardNegativesOf(inputs))
    changes.emplace_back("the hard negatives changed since the last stage was trained");
  if (before.acceptanceRatio <= settings.acceptanceRatioBreak &&
      settings.acceptanceRatioBreak != before.acceptanceRatioBreak)
    changes.push_back(fmt::format("-acceptanceRatioBreakValue {} would have ended training sooner",
                                  settings.acceptanceRatioBreak));
  // An export need not repeat the counts.
  const auto counts = [&](const char* flag) {
    return settings.givenFlags.contains(flag) ||
           (!widened && std::cmp_less(cascade.stages.size(), settings.stageCount));
  };
  if (counts("-numPos")) add(changedCount("-numPos", before.positiveCount, inputs.settings.positiveCount));
  if (counts("-numNeg")) add(changedCount("-numNeg", before.negativeCount, inputs.settings.negativeCount));
  return changes;
}

Changes InputChanges::beforeTraining(const TrainingInputs& inputs) const {
  if (!start_.saved) return {};
  const SavedRun& saved = *start_.saved;
  if (!saved.checkpoint) return {};
  const bool asksForMore = start_.settings.stageCount > saved.checkpoint->stageCount;
  Changes changes = changedPositives(inputs.positives, saved);
  if (!changes.empty() && folder_.hasModel() && !asksForMore) refuse(changes);
  std::ranges::move(otherChanges(inputs, saved), std::back_inserter(changes));
  for (const std::string& change : changes)
    spdlog::warn("{}; going on, and the stages that are there stay. Use --restart to train them again",
                 change);
  std::ranges::copy(start_.overridden, std::back_inserter(changes));
  return changes;
}

void InputChanges::beforeExport(const std::function<Positives&()>& readPositives, const HostBudget& budget,
                                const std::stop_token& stop) const {
  if (!start_.saved) return;
  const SavedRun& saved = *start_.saved;
  const TrainingSettings& settings = start_.settings;
  const bool takesAll = saved.stagesInFolder.size() == start_.cascade.stages.size();
  const auto isGone = [&](const std::filesystem::path& path) {
    return !isThere(path) && (!takesAll || !folder_.hasModel() || folder_.manifestHas(path.string()));
  };
  if (!saved.checkpoint || std::ranges::any_of(settings.allPositives(), isGone)) return;
  Positives& read = readPositives();
  Changes changes = changedPositives(read.crops, saved);
  if (changes.empty() && takesAll && std::ranges::none_of(settings.allNegatives(), isGone)) {
    changes = otherChanges({settings, std::move(read), budget, stop}, saved);
    std::ranges::copy(start_.overridden, std::back_inserter(changes));
  }
  if (!changes.empty()) refuse(changes);
}

void InputChanges::refuse(const Changes& changes) const {
  throw Error(
      "{} is finished, so its model would stay as it is, but {}. Add --restart to train it again, or name "
      "another -data folder",
      start_.settings.folder.string(), fmt::join(changes, ", and "));
}

}  // namespace cascade
