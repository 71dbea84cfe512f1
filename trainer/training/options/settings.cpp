#include "trainer/training/options/settings.hpp"

#include "features/base/text.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade {
namespace {

/// Some of a recipe's values depend on options that were given, unless they are given too.
void yieldToGiven(TrainingSettings& settings) {
  const TrainOptions& given = settings.given;
  RecipeSettings& recipe = settings.recipe;
  BoostParams& boosting = settings.params.boosting;
  if (given.mine && !given.backgroundViews) recipe.backgroundViews = mostBackgroundViews;
  if ((given.minHitRate || given.earlyHitRate) && !given.leastHitRate) recipe.leastHitRate = 1;
  // Stages that may give up no positives reject less, and must be far larger.
  const bool keepsAll = recipe.leastHitRate == 1 && given.extend.empty();
  if (keepsAll && !given.maxFalseAlarmRate) boosting.maxFalseAlarmRate = 0.75F;
  if (!given.maxFeaturesPerWindow)
    recipe.featureBudget = std::max((keepsAll ? 20 : 1) * recipe.featureBudget, 3.0 * recipe.firstStageSize);
  if (!given.firstStage)
    recipe.firstStageSize = std::clamp(cvFloor(recipe.featureBudget / 3), 1, recipe.firstStageSize);
  // By way of its text, or 0.99 would be printed as 0.9900000095.
  if (given.minHitRate && !given.earlyHitRate)
    recipe.earlyHitRate = parsed<double>("", asText(boosting.minHitRate));
}

/// The one place where options and a recipe become plain values.
TrainingSettings resolve(const Dataset& positives, const TrainOptions& given, ObjectSupply objects) {
  const bool asksForRecipe = !positives.empty() || !given.extend.empty() || !given.hardNegatives.empty();
  TrainingSettings settings;
  settings.given = given;
  settings.positives = positives;
  settings.recipe.name = given.recipe.value_or(asksForRecipe ? Recipe::balanced : Recipe::classic);
  // With 3, a feature ignores the window's brightness.
  if (given.portable) settings.params.features.threeBandWeight = 3;
  if (!settings.isClassic()) setRecipeDefaults(settings, objects);
  for (const Field& each : fieldsOf(settings)) {
    if (each.apply) each.apply();
  }
  // As in opencv_traincascade, a given rate is rounded to f32 and the default is not.
  if (given.weightTrimRate)
    settings.params.boosting.weightTrimRate = static_cast<float>(*given.weightTrimRate);
  if (!settings.isClassic()) yieldToGiven(settings);
  return settings;
}

void requireSuitedMethod(TrainingSettings settings) {
  if (settings.isClassic()) {
    for (const Field& each : fieldsOf(settings)) {
      if (each.is(Field::ofRecipe) && each.isGiven())
        throw UsageError("`{}` is not an option of the classic method: use `recipe` fast, balanced or best",
                         each.name);
    }
    return;
  }
  const RecipeSettings& recipe = settings.recipe;
  if (recipe.sheets.zoom > 0 && recipe.sheets.zoom < 1)
    throw UsageError("`background_zoom` is {}; it must be 0, or at least 1", recipe.sheets.zoom);
  if (recipe.firstStageSize >= recipe.featureBudget) {
    throw UsageError("`first_stage` {} leaves nothing of `max_features_per_window` {}", recipe.firstStageSize,
                     recipe.featureBudget);
  }
  if (const int depth = settings.params.boosting.maxDepth; depth != 1)
    throw UsageError("`max_depth` {} needs `recipe` classic: the others grow stumps", depth);
  if (settings.given.boostType || settings.given.weightTrimRate) {
    throw UsageError("`{}` needs `recipe` classic: the others boost in their own way",
                     settings.given.boostType ? "boost_type" : "weight_trim_rate");
  }
}

}  // namespace

std::vector<std::filesystem::path> TrainingSettings::positivePaths() const {
  std::vector<std::filesystem::path> paths = positives.paths;
  if (!given.vec.empty()) paths.insert(paths.begin(), given.vec);
  return paths;
}

bool TrainingSettings::isVec(const std::filesystem::path& positivePath) const {
  return positivePath == given.vec || hasExtension(positivePath, ".vec");
}

Dataset TrainingSettings::negatives() const {
  Dataset all = given.negatives;
  if (!given.bg.empty()) all.paths.insert(all.paths.begin(), given.bg);
  return all;
}

TrainingSettings settingsFor(const Dataset& positives, const TrainOptions& given) {
  if (positives.empty() && given.vec.empty()) throw UsageError("`vec` is required, or `positives`");
  if (positives.empty() && given.bg.empty() && given.negatives.empty() && given.hardNegatives.empty())
    throw UsageError("`bg` is required, or `negatives`");
  requireValidFields(given);
  requireValidFields(positives.reading);
  TrainingSettings settings = resolve(positives, given, {});
  requireTrainable(settings.params);
  if (given.portable) requirePortableParams(settings.params);
  if (given.portable && given.width && given.height) requirePortableWindow(settings.params.features.window);
  requireSuitedMethod(settings);
  if ((given.refiner || given.refinerSteps) && !mayTrainWhole(settings)) {
    throw UsageError("`{}` cannot be used with `{}`, which trains only cascade.xml",
                     given.refiner ? "refiner" : "refiner_steps",
                     given.noRefiner ? "no_refiner" : (given.portable ? "portable" : "extend"));
  }
  if (given.checks.any() && given.validate.empty())
    throw UsageError("`robustness`, `hog` and `leakage` need `validate`, with the images to check on");
  if (const auto& hog = given.checks.saveHog;
      !hog.empty() && !given.folder.empty() &&
      resolvedPath(hog) == resolvedPath(given.folder / hog.filename()) &&
      lowerCase(hog.filename().string()).find("hog") == std::string::npos)
    throw UsageError(
        "in `folder`, the name for `save_hog` must have \"hog\" in it, so that it is none of the trainer's");
  return settings;
}

int negativeCountFor(size_t positiveCount) {
  return static_cast<int>(std::clamp<size_t>(positiveCount, 1000, 10'000));
}

TrainingSettings fittedTo(const Crops& crops, TrainingSettings settings, const Log& log) {
  const Size window = settings.params.features.window = crops.windows.window();
  if (!settings.isClassic()) {
    TrainingSettings fitted = resolve(settings.positives, settings.given, supplyOf(crops.patches));
    // The other parameters may be a folder's, or those of a model to extend.
    settings.params.boosting.maxWeakCount = fitted.params.boosting.maxWeakCount;
    fitted.params = settings.params;
    return fitted;
  }
  if (!settings.choosesFromData()) return settings;
  std::vector<std::string> chosen;
  const auto choose = [&](const char* name, std::optional<int> given, int choice) {
    if (!given) chosen.push_back(fmt::format("`{}` {}", name, choice));
    return given.value_or(choice);
  };
  const TrainOptions& given = settings.given;
  choose("width", given.width, window.width);
  choose("height", given.height, window.height);
  // All of them: stages go on with those that are left, so none need be held in reserve.
  const auto all = static_cast<int>(std::min<size_t>(crops.windows.size(), mostSamplesPerClass));
  settings.positiveCount = choose("num_pos", given.numPos, all);
  settings.negativeCount = choose("num_neg", given.numNeg, negativeCountFor(settings.positiveCount));
  if (!chosen.empty()) log.info("chosen from the data: {}", fmt::join(chosen, " "));
  return settings;
}

}  // namespace cascade
