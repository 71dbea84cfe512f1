#include "trainer/training/folder/resume.hpp"

#include <fmt/ranges.h>

#include "features/base/errors.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/model/names.hpp"
#include "trainer/training/options/option_values.hpp"

namespace cascade {

Changes overriddenOptions(const TrainingSettings& settings, const ModelParams& saved, const Log& log) {
  const OptionValues asked = paramValues(settings.params);
  const OptionValues used = paramValues(saved);
  Changes changes;
  for (size_t i = 0; i < asked.size(); ++i) {
    const auto& [name, value] = asked[i];
    const bool unused = name == "mode" && saved.features.type != FeatureType::haar;
    if (unused || value == used[i].second || !isGivenFlag(settings.given, flagOf(name))) continue;
    changes.push_back(fmt::format("`{0}` {1} is ignored: {2} was started with `{0}` {3}", name, value,
                                  settings.given.folder.string(), used[i].second));
    log.warn("{}. To change it, use `restart` or give `folder` another path", changes.back());
  }
  return changes;
}

void requireSameMethod(const TrainingSettings& settings, const FinishedModel* base, const SavedRun& saved) {
  const auto refuse = [&](const std::string& how) {
    throw UsageError("{} was started {}. Go on in the same way, give `folder` another path, or use `restart`",
                     settings.given.folder.string(), how);
  };
  const Recipe name = saved.recipe ? saved.recipe->name : Recipe::classic;
  if (name != settings.recipe.name) refuse(fmt::format("with `recipe` {}", nameOf(name)));
  const FinishedModel* const savedBase = saved.cascade.base.get();
  if ((base == nullptr) != (savedBase == nullptr))
    refuse(base == nullptr ? "with `extend`" : "without `extend`");
  if (base != nullptr && cascadeXml(*base) != cascadeXml(*savedBase))
    refuse("with `extend` of another model");
}

Changes changedRecipe(const RecipeRecord& before, const RecipeRecord& now) {
  const auto onlyIn = [](const RecipeRecord& one, const RecipeRecord& other) {
    std::vector<std::string> flags = one.flags;
    // The counts are reported with the inputs, and the number of stages is meant to change.
    std::erase_if(flags, [&](const std::string& flag) {
      const auto isOf = [&](const char* name) { return withoutValue(flag) == flagOf(name); };
      return isOf("num_pos") || isOf("num_neg") || isOf("num_stages") ||
             std::ranges::count(other.flags, flag) > 0;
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

Changes changedCount(std::string_view name, int before, int now) {
  if (before == now) return {};
  return {fmt::format("`{}` changed from {} to {} since the last stage was trained", name, before, now)};
}

StreamPosition resumePosition(const Checkpoint& before, Fingerprint backgrounds) {
  if (before.backgrounds == backgrounds) return before.nextDraw;
  return {before.nextDraw.visit / before.backgrounds.count * backgrounds.count, 0};
}

}  // namespace cascade
