#include "trainer/folder/resume.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "samples/io/errors.hpp"
#include "trainer/model/model_writer.hpp"
#include "trainer/model/names.hpp"

namespace cascade {
namespace {

void reportChange(std::string_view what, Fingerprint before, Fingerprint now) {
  if (before == now) return;
  const std::string how = before.count == now.count
                              ? fmt::format("still {}, but other pixels or another order", now.count)
                              : fmt::format("{} before, {} now", before.count, now.count);
  spdlog::warn("the {} changed since the last stage was trained ({}); going on with the new ones", what, how);
}

void reportChange(std::string_view flag, int before, int now) {
  if (before != now)
    spdlog::warn("{} changed from {} to {} since the last stage was trained; going on", flag, before, now);
}

}  // namespace

std::vector<std::pair<std::string, std::string>> asFlags(const ModelParams& params) {
  const auto& [features, boosting] = params;
  return {{"-featureType", nameOf(features.type)},
          {"-w", fmt::to_string(features.window.width)},
          {"-h", fmt::to_string(features.window.height)},
          {"-mode", nameOf(features.mode)},
          {"-bt", nameOf(boosting.type)},
          {"-minHitRate", fmt::to_string(boosting.minHitRate)},
          {"-maxFalseAlarmRate", fmt::to_string(boosting.maxFalseAlarmRate)},
          {"-weightTrimRate", fmt::to_string(static_cast<float>(boosting.weightTrimRate))},
          {"-maxDepth", fmt::to_string(boosting.maxDepth)},
          {"-maxWeakCount", fmt::to_string(boosting.maxWeakCount)}};
}

void reportOverriddenFlags(const TrainOptions& options, const ModelParams& saved) {
  const auto asked = asFlags(options.params);
  const auto used = asFlags(saved);
  for (size_t i = 0; i < asked.size(); ++i) {
    const auto& [flag, value] = asked[i];
    const bool unused = flag == "-mode" && saved.features.type != FeatureType::haar;
    if (unused || !options.givenFlags.contains(flag) || value == used[i].second) continue;
    spdlog::warn(
        "{0} {1} is ignored: {2} was started with {0} {3}. Use --restart, or another -data folder, to change "
        "it",
        flag, value, options.folder.string(), used[i].second);
  }
}

void requireSameMethod(const TrainOptions& options, const FinishedModel* base, const SavedRun& saved) {
  const auto refuse = [&](const std::string& how) {
    throw UsageError("{} was started {}. Go on in the same way, name another -data folder, or use --restart",
                     options.folder.string(), how);
  };
  const RecipeName name = saved.recipe ? saved.recipe->name : RecipeName::classic;
  if (name != options.recipe.name) refuse(fmt::format("with --recipe {}", nameOf(name)));
  const FinishedModel* const savedBase = saved.cascade.base.get();
  if ((base == nullptr) != (savedBase == nullptr))
    refuse(base == nullptr ? "with --extend" : "without --extend");
  if (base != nullptr && cascadeXml(*base) != cascadeXml(*savedBase))
    refuse("with --extend of another model");
}

void reportChangedRecipe(const RecipeRecord& before, const RecipeRecord& now) {
  const auto onlyIn = [](const RecipeRecord& one, const RecipeRecord& other) {
    std::vector<std::string> flags = one.flags;
    // The counts are reported with the inputs, and the number of stages is meant to change.
    std::erase_if(flags, [&](const std::string& flag) {
      return flag.starts_with("-num") || std::ranges::count(other.flags, flag) > 0;
    });
    return flags.empty() ? "none" : fmt::format("{}", fmt::join(flags, " "));
  };
  if (onlyIn(before, now) == onlyIn(now, before)) return;
  spdlog::warn(
      "the recipe changed since the last stage was trained (before: {}; now: {}); stages that are there "
      "stay. Use --restart to train them again",
      onlyIn(before, now), onlyIn(now, before));
}

void reportChangedInputs(const Checkpoint& before, const Checkpoint& now) {
  reportChange("positive samples", before.positives, now.positives);
  reportChange("background images", before.backgrounds, now.backgrounds);
  reportChange("-numPos", before.positiveCount, now.positiveCount);
  reportChange("-numNeg", before.negativeCount, now.negativeCount);
}

StreamPosition resumePosition(const Checkpoint& before, Fingerprint backgrounds) {
  if (before.backgrounds == backgrounds) return before.nextDraw;
  return {before.nextDraw.visit / before.backgrounds.count * backgrounds.count, 0};
}

}  // namespace cascade
