#include "trainer/training/input_changes.hpp"

#include <fmt/ranges.h>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "trainer/training/options/option_values.hpp"

namespace cascade {
namespace {

/// The first release's recipes, whose records lack `pass_rate`, cut positives and backgrounds in another way.
/// To be compared with such a folder's fingerprints, the files must be read in that way again.
bool isOfFirstRelease(const SavedRun& saved) {
  const auto isPassRate = [](const std::string& flag) { return withoutValue(flag) == flagOf("pass_rate"); };
  return saved.recipe && std::ranges::none_of(saved.recipe->flags, isPassRate);
}

/// Only the flags that the user gave, of those that both records have.
RecipeRecord givenPartOf(RecipeRecord record, const RecipeRecord& other, const TrainOptions& given) {
  std::erase_if(record.flags, [&](const std::string& flag) {
    return !isGivenFlag(given, flag) ||
           std::ranges::count(other.flags, withoutValue(flag), withoutValue) == 0;
  });
  return record;
}

}  // namespace

Changes InputChanges::changedPositives(const Crops& positives, const SavedRun& saved,
                                       const Checkpoint& before) const {
  const Fingerprint now = fingerprintOf(positives.windows);
  // To export only the first stages, the positives of the folder's newest stage will do too.
  const auto isKnown = [&](Fingerprint samples) {
    return samples == before.positives || samples == saved.latestPositives;
  };
  if (isKnown(now) ||
      (isOfFirstRelease(saved) &&
       isKnown(
           fingerprintOf(readPatches(start_.settings, positives.windows.window(), runtime_).crops.windows))))
    return {};
  return changedSamples("positive samples", before.positives, now);
}

Changes InputChanges::otherChanges(const TrainingInputs& inputs, const SavedRun& saved,
                                   const Checkpoint& before) const {
  const TrainingSettings& settings = start_.settings;
  const Cascade& cascade = start_.cascade;
  Changes changes;
  const auto add = [&](const Changes& more) { changes.insert(changes.end(), more.begin(), more.end()); };
  const bool isOld = isOfFirstRelease(saved);
  if (saved.recipe) {
    const RecipeRecord now = recordOf(inputs.settings);
    add(isOld ? changedRecipe(givenPartOf(*saved.recipe, now, settings.given),
                              givenPartOf(now, *saved.recipe, settings.given))
              : changedRecipe(*saved.recipe, now));
  }
  Fingerprint backgrounds = inputs.negatives.backgrounds.fingerprint();
  if (isOld && backgrounds != before.backgrounds) {
    backgrounds = readNegatives(settings, readPatches(settings, cascade.params.features.window, runtime_),
                                AnnotatedAs::partsWithoutObjects, HostBudget(runtime_.memory), runtime_)
                      .backgrounds.fingerprint();
  }
  add(changedSamples("background images", before.backgrounds, backgrounds));
  const uint64_t hard = inputs.negatives.hard ? inputs.negatives.hard->fingerprint().hash : 0;
  if (before.hardNegatives.value_or(hard) != hard)
    changes.emplace_back("the hard negatives changed since the last stage was trained");
  if (before.acceptanceRatio <= settings.acceptanceRatioBreak &&
      settings.acceptanceRatioBreak != before.acceptanceRatioBreak)
    changes.push_back(fmt::format("`acceptance_ratio_break_value` {} would have ended training sooner",
                                  settings.acceptanceRatioBreak));
  // Counts that were not given matter only to new stages, and the first release had other defaults.
  const bool usesDefaults = !isOld && std::cmp_less(cascade.stages.size(), settings.stageCount);
  if (settings.given.numPos || usesDefaults)
    add(changedCount("num_pos", before.positiveCount, inputs.settings.positiveCount));
  if (settings.given.numNeg || usesDefaults)
    add(changedCount("num_neg", before.negativeCount, inputs.settings.negativeCount));
  return changes;
}

Changes InputChanges::beforeTraining(const TrainingInputs& inputs) const {
  if (!start_.saved) return {};
  const SavedRun& saved = *start_.saved;
  if (!saved.checkpoint) return {};
  const bool asksForMore = start_.settings.stageCount > saved.checkpoint->stageCount;
  Changes changes = changedPositives(inputs.positives, saved, *saved.checkpoint);
  if (!changes.empty() && folder_.hasModel() && !asksForMore) refuse(changes);
  std::ranges::move(otherChanges(inputs, saved, *saved.checkpoint), std::back_inserter(changes));
  for (const std::string& change : changes)
    runtime_.log.warn("{}; going on, and the stages that are there stay. Use `restart` to train them again",
                      change);
  // Options that the folder overrides have had their warning.
  std::ranges::copy(start_.overridden, std::back_inserter(changes));
  return changes;
}

void InputChanges::beforeExport(const std::function<Positives&()>& readPositives,
                                const std::function<TrainingInputs&()>& readInputs) const {
  if (!start_.saved) return;
  const SavedRun& saved = *start_.saved;
  const TrainingSettings& settings = start_.settings;
  const bool takesAll = saved.stagesInFolder.size() == start_.cascade.stages.size();
  // An export may do without an input that has been deleted. But where the whole finished model is asked for,
  // a missing path that its manifest does not name is a typing mistake, which reading it will report.
  const auto isGone = [&](const std::filesystem::path& path) {
    return !isThere(path) && (!takesAll || !folder_.hasModel() || folder_.manifestHas(path.string()));
  };
  if (!saved.checkpoint || std::ranges::any_of(settings.positivePaths(), isGone)) return;
  Changes changes = changedPositives(readPositives().crops, saved, *saved.checkpoint);
  if (changes.empty() && takesAll && std::ranges::none_of(settings.negatives().paths, isGone)) {
    changes = otherChanges(readInputs(), saved, *saved.checkpoint);
    std::ranges::copy(start_.overridden, std::back_inserter(changes));
  }
  if (!changes.empty()) refuse(changes);
}

void InputChanges::refuse(const Changes& changes) const {
  throw Error(
      "{} is finished, so its model would stay as it is, but {}. Add `restart` to train it again, or give "
      "`folder` another path",
      start_.settings.given.folder.string(), fmt::join(changes, ", and "));
}

}  // namespace cascade
