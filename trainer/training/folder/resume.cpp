#include "trainer/training/folder/resume.hpp"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "features/base/errors.hpp"
#include "trainer/model/model_writer.hpp"
#include "trainer/model/names.hpp"

namespace cascade {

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

Changes overriddenFlags(const TrainingSettings& settings, const ModelParams& saved) {
  const auto asked = asFlags(settings.params);
  const auto used = asFlags(saved);
  Changes changes;
  for (size_t i = 0; i < asked.size(); ++i) {
    const auto& [flag, value] = asked[i];
    const bool unused = flag == "-mode" && saved.features.type != FeatureType::haar;
    if (unused || !settings.givenFlags.contains(flag) || value == used[i].second) continue;
    changes.push_back(fmt::format("{0} {1} is ignored: {2} was started with {0} {3}", flag, value,
                                  settings.folder.string(), used[i].second));
  }
  return changes;
}

void reportOverriddenFlags(const TrainingSettings& settings, const ModelParams& saved) {
  for (const std::string& change : overriddenFlags(settings, saved))
    spdlog::warn("{}. Use --restart, or another -data folder, to change it", change);
}

void requireSameMethod(const TrainingSettings& settings, const FinishedModel* base, const SavedRun& saved) {
  const auto refuse = [&](const std::string& how) {
    throw UsageError("{} was started {}. Go on in the same way, name another -data folder, or use --restart",
                     settings.folder.string(), how);
  };
  const Recipe name = saved.recipe ? saved.recipe->name : Recipe::classic;
  if (name != settings.recipe.name) refuse(fmt::format("with --recipe {}", nameOf(name)));
  const FinishedModel* const savedBase = saved.cascade.base.get();
  if ((base == nullptr) != (savedBase == nullptr))
    refuse(base == nullptr ? "with --extend" : "without --extend");
  if (base != nullptr && cascadeXml(*base) != cascadeXml(*savedBase))
    refuse("with --extend of another model");
}

Changes changedRecipe(const RecipeRecord& before, const RecipeRecord& now) {
  const auto onlyIn = [](const RecipeRecord& one, const RecipeRecord& other) {
    std::vector<std::string> flags = one.flags;
    // The counts are reported with the inputs, and the number of stages is meant to change.
    std::erase_if(flags, [&](const std::string& flag) {
      return flag.starts_with("-num") || std::ranges::count(other.flags, flag) > 0;
    });
    return flags.empty() ? "none" : fmt::format("{}", fmt::join(flags, " "));
  };
  if (onlyIn(before, now) == onlyIn(now, before)) return {};
  return {fmt::format("the recipe changed since the last stage was trained (before: {}; now: {})",
                      onlyIn(before, now), onlyIn(now, before))};
}

Changes changedSamples(std::string_view what, Fingerprint before, Fingerprint now) {
  if (before == now) return {};
  const std::string how = before.count == now.count
                              ? fmt::format("still {}, but other pixels or another order", now.count)
                              : fmt::format("{} before, {} now", before.count, now.count);
  return {fmt::format("the {} changed since the last stage was trained ({})", what, how)};
}

Changes changedCount(std::string_view flag, int before, int now) {
  if (before == now) return {};
  return {fmt::format("{} changed from {} to {} since the last stage was trained", flag, before, now)};
}

StreamPosition resumePosition(const Checkpoint& before, Fingerprint backgrounds) {
  if (before.backgrounds == backgrounds) return before.nextDraw;
  return {before.nextDraw.visit / before.backgrounds.count * backgrounds.count, 0};
}

}  // namespace cascade
