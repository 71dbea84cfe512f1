#include "trainer/training/options/recipe.hpp"

#include "features/base/errors.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {
namespace {

constexpr double mostBackgroundViews = 256;

TrainingSettings optionsOf(const RecipeSettings& asked, ObjectSupply objects) {
  const auto byName = [&](auto fast, auto balanced, auto best) {
    return asked.name == Recipe::fast ? fast : (asked.name == Recipe::best ? best : balanced);
  };
  const int effort = objects.isPlenty() ? 2 : 1;
  TrainingSettings settings;
  settings.positiveCount = settings.negativeCount = effort * byName(8000, 8000, 16'000);
  settings.stageCount = 30;
  settings.params.features = {.type = FeatureType::lbp, .mode = HaarMode::core};
  settings.params.boosting = {
      .minHitRate = 0.996F, .maxFalseAlarmRate = 0.4F, .maxWeakCount = effort * byName(256, 256, 512)};
  RecipeSettings& recipe = settings.recipe;
  // Boxes in whole pictures show the sizes and the light in which the object is met. Crops must be ready for
  // more.
  recipe.variation = {.shift = objects.inPictures ? 0.7 : 0.85,
                      .scale = 0.1,
                      .stretch = 0.05,
                      .rotation = 14,
                      .lighting = objects.inPictures ? 0.6 : 0.8,
                      .blur = 0.3,
                      .sharpen = objects.inPictures ? 0.4 : 1.5,
                      .noise = 3,
                      .clutter = 0.35,
                      .mirror = true};
  recipe.heldOutShare = 0.2 / effort;
  recipe.minedMillions = byName(700, 2000, 6000);
  recipe.backgroundViews = effort * byName(1.5, 1.5, 4.0);
  recipe.looks = {.flips = flipsAndTurns, .zoom = 1.8, .mostOverlap = 0.25};
  recipe.featureBudget = byName(20, 50, 120);
  recipe.passRate = 0.2;
  recipe.leastHitRate = 0.8;
  recipe.earlyHitRate = byName(0.98, 0.989, 0.994);
  recipe.firstStageSize = byName(3, 5, 12);
  recipe.stageGrowth = 1.9;
  recipe.featuresPerStage = 8192;
  recipe.stumps = {.featuresPerStump = effort * byName(512, 512, 1024),
                   .samplesPerStump = effort * byName(4000, 4000, 12'000),
                   .shrinkage = 0.5,
                   .smoothing = 0.02};
  recipe.mostRecallLoss = 0.002;
  if (!asked.baseModel.empty()) {
    // The added stages should pass whatever windows the model finds on an object, and it sifts the draws
    // itself.
    recipe.variation.shift = 2;
    recipe.variation.scale = 0.2;
    settings.params.boosting.minHitRate = 0.998F;
    settings.params.boosting.maxFalseAlarmRate = 0.75F;
    recipe.looks.mostOverlap = 0;
    recipe.passRate = 0;
    recipe.leastHitRate = 1;
    recipe.backgroundViews = mostBackgroundViews;
    recipe.minedMillions /= 4;
  }
  if (asked.portable) {
    settings.params.features.type = FeatureType::haar;
    settings.params.boosting.maxWeakCount =
        std::min(settings.params.boosting.maxWeakCount, mostPortableStumps);
  }
  return settings;
}

/// Gives the recipe's value to every option that was not given.
void fillOptions(TrainingSettings& settings, ObjectSupply objects) {
  const auto isGiven = [&](const char* flag) { return settings.givenFlags.contains(flag); };
  RecipeSettings& recipe = settings.recipe;
  auto& [features, boosting] = settings.params;
  TrainingSettings set = optionsOf(recipe, objects);
  const auto fill = [&](const char* flag, auto& value, const auto& ofRecipe) {
    if (!isGiven(flag)) value = ofRecipe;
  };
  fill("-numPos", settings.positiveCount, set.positiveCount);
  fill("-numNeg", settings.negativeCount, set.negativeCount);
  fill("-numStages", settings.stageCount, set.stageCount);
  fill("-featureType", features.type, set.params.features.type);
  fill("-mode", features.mode, set.params.features.mode);
  fill("-minHitRate", boosting.minHitRate, set.params.boosting.minHitRate);
  fill("-maxFalseAlarmRate", boosting.maxFalseAlarmRate, set.params.boosting.maxFalseAlarmRate);
  fill("-maxWeakCount", boosting.maxWeakCount, set.params.boosting.maxWeakCount);
  fill("--no-mirror", recipe.variation.mirror, true);
  const std::vector<RecipeNumber> values = numbersOf(set.recipe);
  for (auto value = values.begin(); const RecipeNumber& number : numbersOf(recipe)) {
    std::visit([&](auto* own) { fill(number.flag, *own, *std::get<decltype(own)>(value->value)); },
               number.value);
    ++value;
  }
  // The recipe's other values yield to these flags.
  if (isGiven("--mine")) fill("--background-views", recipe.backgroundViews, mostBackgroundViews);
  if (isGiven("-minHitRate") || isGiven("--early-hit-rate")) fill("--least-hit-rate", recipe.leastHitRate, 1);
  if (recipe.leastHitRate == 1 && recipe.baseModel.empty()) {
    // Stages that may give up no positives reject less, and must be far larger.
    fill("-maxFalseAlarmRate", boosting.maxFalseAlarmRate, 0.75F);
    fill("--max-features-per-window", recipe.featureBudget, 20 * recipe.featureBudget);
  }
  fill("--max-features-per-window", recipe.featureBudget,
       std::max(recipe.featureBudget, 3.0 * recipe.firstStageSize));
  fill("--first-stage", recipe.firstStageSize,
       std::clamp(cvFloor(recipe.featureBudget / 3), 1, std::max(1, recipe.firstStageSize)));
  // By way of its text, or 0.99 would be printed as 0.9900000095.
  if (isGiven("-minHitRate"))
    fill("--early-hit-rate", recipe.earlyHitRate, std::stod(fmt::to_string(boosting.minHitRate)));
}

void checkNumbers(RecipeSettings recipe) {
  for (const RecipeNumber& number : numbersOf(recipe)) {
    const double value = std::visit([](const auto* stored) -> double { return *stored; }, number.value);
    if (value < number.least || value > number.most)
      throw UsageError("{} is {}; it must be from {} to {}", number.flag, value, number.least, number.most);
  }
}

void refuseRecipeFlags(const TrainingSettings& settings) {
  std::vector<std::string> flags{"--no-mirror", "--extend", "--hard-negatives"};
  RecipeSettings any;
  for (const RecipeNumber& number : numbersOf(any)) flags.emplace_back(number.flag);
  for (const std::string& flag : flags) {
    if (settings.givenFlags.contains(flag))
      throw UsageError("{} is not an option of the classic method: use --recipe fast, balanced or best",
                       flag);
  }
}

}  // namespace

std::vector<RecipeNumber> numbersOf(RecipeSettings& recipe) {
  Variation& variation = recipe.variation;
  StumpOptions& stumps = recipe.stumps;
  return {
      {"--shift", &variation.shift, 0, 64, "Positives move by up to this many pixels of the window"},
      {"--scale", &variation.scale, 0, 0.5, "They grow or shrink by up to this share"},
      {"--stretch", &variation.stretch, 0, 0.5,
       "They widen and flatten, or the reverse, by up to this share"},
      {"--rotation", &variation.rotation, 0, 180, "They turn by up to this many degrees"},
      {"--lighting", &variation.lighting, 0, 2, "How much their light and contrast change"},
      {"--blur", &variation.blur, 0, 2, "How much they may be blurred"},
      {"--sharpen", &variation.sharpen, 0, 4, "How much they may be sharpened"},
      {"--noise", &variation.noise, 0, 128, "The most noise added to them, in grey levels"},
      {"--clutter", &variation.clutter, 0, 2, "Background texture over them, as a share of their contrast"},
      {"--hold-out", &recipe.heldOutShare, 0, 0.5, "The share of images on which the model is measured"},
      {"--mine", &recipe.minedMillions, 1, 1e6, "The most background windows to search, in millions"},
      {"--background-views", &recipe.backgroundViews, 1, mostBackgroundViews,
       "In how many views each background is searched"},
      {"--background-flips", &recipe.looks.flips, 1, flipsAndTurns, "In how many flips and quarter turns"},
      {"--background-zoom", &recipe.looks.zoom, 0, 16,
       "The most that randomly turned copies are enlarged; 0 for none"},
      {"--negative-overlap", &recipe.looks.mostOverlap, 0, 0.5,
       "The most that a negative overlaps an object's box"},
      {"--max-features-per-window", &recipe.featureBudget, 2, 1e7,
       "The most that the model may cost a detector"},
      {"--pass-rate", &recipe.passRate, 0, 1, "The share of negatives that a stage's threshold passes"},
      {"--least-hit-rate", &recipe.leastHitRate, 0, 1,
       "Unless that keeps a smaller share of positives than this"},
      {"--early-hit-rate", &recipe.earlyHitRate, 0, 1, "-minHitRate for the small first stages"},
      {"--first-stage", &recipe.firstStageSize, 1, 1e6, "The fewest stumps in the first stage"},
      {"--stage-growth", &recipe.stageGrowth, 1, 10, "The factor on that from each stage to the next"},
      {"--stage-features", &recipe.featuresPerStage, 1, 1e7, "Features drawn for a stage"},
      {"--stump-features", &stumps.featuresPerStump, 1, 1e7,
       "How many of those the search for a stump looks at"},
      {"--stump-samples", &stumps.samplesPerStump, 16, 1e6, "And on how many samples, drawn by weight"},
      {"--shrinkage", &stumps.shrinkage, 0.01, 1, "The factor on each new stump's leaves"},
      {"--smoothing", &stumps.smoothing, 0, 0.5, "How much an LBP code learns from similar codes"},
      {"--max-recall-loss", &recipe.mostRecallLoss, 0, 1,
       "With --extend: the held-out recall that may be lost"},
  };
}

uint64_t windowsToMine(const RecipeSettings& recipe, uint64_t pixels) {
  constexpr double windowsOfAPixel = 2.4;
  // However few the backgrounds, fewer windows would not lead to a low rate of false alarms.
  constexpr double fewest = 80e6;
  const double viewed =
      std::max(fewest, recipe.backgroundViews * windowsOfAPixel * static_cast<double>(pixels));
  return static_cast<uint64_t>(std::min(viewed, 1e6 * recipe.minedMillions));
}

ObjectSupply supplyOf(std::span<const ObjectPatch> objects) {
  return {objects.size(),
          std::cmp_less(2 * std::ranges::count(objects, true, &ObjectPatch::isCrop), objects.size())};
}

bool trainsTrialModel(const RecipeSettings& recipe, size_t objectCount) {
  return !ObjectSupply{objectCount}.isPlenty() && recipe.heldOutShare > 0 && recipe.baseModel.empty();
}

void applyRecipe(TrainingSettings& settings) {
  const auto isGiven = [&](const char* flag) { return settings.givenFlags.contains(flag); };
  RecipeSettings& recipe = settings.recipe;
  if (!isGiven("--recipe") && (isGiven("--positives") || isGiven("--extend") || isGiven("--hard-negatives")))
    recipe.name = Recipe::balanced;
  // With 3, a feature ignores the window's brightness.
  settings.params.features.threeBandWeight =
      settings.threeBandWeight.value_or(recipe.portable || !recipe.isClassic() ? 3 : 2);
  if (!recipe.isClassic()) fillOptions(settings, {});
}

void fitRecipe(TrainingSettings& settings, ObjectSupply objects) {
  // The others of these may be a folder's, or those of a model to extend.
  ModelParams params = settings.params;
  fillOptions(settings, objects);
  params.boosting.maxWeakCount = settings.params.boosting.maxWeakCount;
  settings.params = params;
}

void checkRecipe(const TrainingSettings& settings) {
  const RecipeSettings& recipe = settings.recipe;
  if (recipe.portable) requirePortableParams(settings.params);
  if (recipe.portable && settings.givenFlags.contains("-w") && settings.givenFlags.contains("-h"))
    requirePortableWindow(settings.params.features.window);
  if (recipe.isClassic()) return refuseRecipeFlags(settings);
  checkNumbers(recipe);
  if (recipe.looks.zoom > 0 && recipe.looks.zoom < 1)
    throw UsageError("--background-zoom is {}; it must be 0, or at least 1", recipe.looks.zoom);
  if (recipe.firstStageSize >= recipe.featureBudget) {
    throw UsageError("--first-stage {} leaves nothing of --max-features-per-window {}", recipe.firstStageSize,
                     recipe.featureBudget);
  }
  const BoostParams& boosting = settings.params.boosting;
  if (boosting.maxDepth != 1)
    throw UsageError("-maxDepth {} needs --recipe classic: the others grow stumps", boosting.maxDepth);
  for (const char* flag : {"-bt", "-weightTrimRate"}) {
    if (settings.givenFlags.contains(flag))
      throw UsageError("{} needs --recipe classic: the others boost in their own way", flag);
  }
}

std::vector<std::string> recipeFlags(const TrainingSettings& settings) {
  const auto& [features, boosting] = settings.params;
  std::vector<std::string> flags{fmt::format("-featureType {}", nameOf(features.type))};
  const auto add = [&](std::string_view flag, const auto& value) {
    flags.push_back(fmt::format("{} {}", flag, value));
  };
  if (features.type == FeatureType::haar) add("-mode", nameOf(features.mode));
  add("-numPos", settings.positiveCount);
  add("-numNeg", settings.negativeCount);
  add("-numStages", settings.stageCount);
  add("-minHitRate", boosting.minHitRate);
  add("-maxFalseAlarmRate", boosting.maxFalseAlarmRate);
  add("-maxWeakCount", boosting.maxWeakCount);
  RecipeSettings recipe = settings.recipe;
  for (const RecipeNumber& number : numbersOf(recipe)) {
    if (number.value == decltype(number.value)(&recipe.mostRecallLoss) && recipe.baseModel.empty()) continue;
    std::visit([&](const auto* value) { add(number.flag, *value); }, number.value);
  }
  add("--seed", settings.seed);
  if (!recipe.variation.mirror) flags.emplace_back("--no-mirror");
  if (recipe.portable) flags.emplace_back("--portable");
  return flags;
}

}  // namespace cascade
