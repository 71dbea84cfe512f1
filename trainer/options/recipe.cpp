#include "trainer/options/recipe.hpp"

#include "samples/errors.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/options/train_options.hpp"

namespace cascade {
namespace {

TrainOptions optionsOf(const Recipe& asked) {
  const auto byName = [&](auto fast, auto balanced, auto best) {
    return asked.name == RecipeName::fast ? fast : (asked.name == RecipeName::best ? best : balanced);
  };
  TrainOptions options;
  options.positiveCount = options.negativeCount = byName(8000, 12'000, 30'000);
  options.stageCount = 30;
  options.params.features = {.type = FeatureType::lbp, .mode = HaarMode::core};
  options.params.boosting = {.minHitRate = byName(0.994F, 0.996F, 0.996F),
                             .maxFalseAlarmRate = 0.75F,
                             .maxWeakCount = byName(200, 500, 1000)};
  Recipe& recipe = options.recipe;
  recipe.variation = {.shift = byName(0.6, 0.85, 1.0),
                      .scale = 0.1,
                      .rotation = byName(12.0, 14.0, 18.0),
                      .lighting = byName(0.6, 0.8, 0.8),
                      .blur = 0.3,
                      .sharpen = 1.5,
                      .noise = 3,
                      .clutter = byName(0.3, 0.35, 0.5),
                      .mirror = true};
  recipe.heldOutShare = 0.1;
  recipe.minedMillions = byName(700, 2000, 6000);
  recipe.looks = {.flips = flipsAndTurns, .zoom = 1.8};
  recipe.earlyHitRate = byName(0.98, 0.99, 0.994);
  recipe.firstStageSize = byName(3, 5, 12);
  recipe.stageGrowth = byName(1.7, 1.9, 1.9);
  recipe.featuresPerStage = 8192;
  recipe.stumps = {.featuresPerStump = 1024,
                   .samplesPerStump = byName(8000, 8000, 16'000),
                   .shrinkage = byName(0.4, 0.4, 0.3),
                   .smoothing = 0.02};
  recipe.mostRecallLoss = 0.002;
  if (!asked.baseModel.empty()) {
    // The added stages should pass whatever windows the model finds on an object, and it sifts the draws
    // itself.
    recipe.variation.shift = 2;
    recipe.variation.scale = 0.2;
    options.params.boosting.minHitRate = 0.998F;
    recipe.minedMillions /= 4;
  }
  if (asked.portable) {
    options.params.features.type = FeatureType::haar;
    options.params.boosting.maxWeakCount = std::min(options.params.boosting.maxWeakCount, mostPortableStumps);
  }
  return options;
}

void checkNumbers(Recipe recipe) {
  for (const RecipeNumber& number : numbersOf(recipe)) {
    const double value = std::visit([](const auto* stored) -> double { return *stored; }, number.value);
    if (value < number.least || value > number.most)
      throw UsageError("{} is {}; it must be from {} to {}", number.flag, value, number.least, number.most);
  }
}

void refuseRecipeFlags(const TrainOptions& options) {
  std::vector<std::string> flags{"--no-mirror", "--extend", "--hard-negatives"};
  Recipe any;
  for (const RecipeNumber& number : numbersOf(any)) flags.emplace_back(number.flag);
  for (const std::string& flag : flags) {
    if (options.givenFlags.contains(flag))
      throw UsageError("{} is not an option of the classic method: use --recipe fast, balanced or best",
                       flag);
  }
}

}  // namespace

std::vector<RecipeNumber> numbersOf(Recipe& recipe) {
  Variation& variation = recipe.variation;
  StumpOptions& stumps = recipe.stumps;
  return {
      {"--shift", &variation.shift, 0, 64, "Positives move by up to this many pixels of the window"},
      {"--scale", &variation.scale, 0, 0.5, "They grow or shrink by up to this share"},
      {"--rotation", &variation.rotation, 0, 180, "They turn by up to this many degrees"},
      {"--lighting", &variation.lighting, 0, 2, "How much their light and contrast change"},
      {"--blur", &variation.blur, 0, 2, "How much they may be blurred"},
      {"--sharpen", &variation.sharpen, 0, 4, "How much they may be sharpened"},
      {"--noise", &variation.noise, 0, 128, "The most noise added to them, in grey levels"},
      {"--clutter", &variation.clutter, 0, 2, "Background texture over them, as a share of their contrast"},
      {"--hold-out", &recipe.heldOutShare, 0, 0.5, "The share of images that set thresholds and the length"},
      {"--mine", &recipe.minedMillions, 1, 1e6, "Millions of background windows to search"},
      {"--background-flips", &recipe.looks.flips, 1, flipsAndTurns, "In how many flips and quarter turns"},
      {"--background-zoom", &recipe.looks.zoom, 0, 16,
       "The most that randomly turned copies are enlarged; 0 for none"},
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

void applyRecipe(TrainOptions& options) {
  const auto isGiven = [&](const char* flag) { return options.givenFlags.contains(flag); };
  Recipe& recipe = options.recipe;
  if (!isGiven("--recipe") && (isGiven("--positives") || isGiven("--extend") || isGiven("--hard-negatives")))
    recipe.name = RecipeName::balanced;
  auto& [features, boosting] = options.params;
  // With 3, a feature ignores the window's brightness.
  features.threeBandWeight = options.threeBandWeight.value_or(recipe.portable || !recipe.isClassic() ? 3 : 2);
  if (recipe.isClassic()) return;

  TrainOptions set = optionsOf(recipe);
  const auto fill = [&](const char* flag, auto& value, const auto& ofRecipe) {
    if (!isGiven(flag)) value = ofRecipe;
  };
  fill("-numPos", options.positiveCount, set.positiveCount);
  fill("-numNeg", options.negativeCount, set.negativeCount);
  fill("-numStages", options.stageCount, set.stageCount);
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
  // By way of its text, or 0.99 would be printed as 0.9900000095.
  if (isGiven("-minHitRate"))
    fill("--early-hit-rate", recipe.earlyHitRate, std::stod(fmt::to_string(boosting.minHitRate)));
}

void checkRecipe(const TrainOptions& options) {
  const Recipe& recipe = options.recipe;
  if (recipe.portable) checkPortableParams(options.params);
  if (recipe.isClassic()) return refuseRecipeFlags(options);
  checkNumbers(recipe);
  if (recipe.looks.zoom > 0 && recipe.looks.zoom < 1)
    throw UsageError("--background-zoom is {}; it must be 0, or at least 1", recipe.looks.zoom);
  const BoostParams& boosting = options.params.boosting;
  if (boosting.maxDepth != 1)
    throw UsageError("-maxDepth {} needs --recipe classic: the others grow stumps", boosting.maxDepth);
  for (const char* flag : {"-bt", "-weightTrimRate"}) {
    if (options.givenFlags.contains(flag))
      throw UsageError("{} needs --recipe classic: the others boost in their own way", flag);
  }
}

std::vector<std::string> recipeFlags(const TrainOptions& options) {
  const auto& [features, boosting] = options.params;
  std::vector<std::string> flags{fmt::format("-featureType {}", nameOf(features.type))};
  const auto add = [&](std::string_view flag, const auto& value) {
    flags.push_back(fmt::format("{} {}", flag, value));
  };
  if (features.type == FeatureType::haar) add("-mode", nameOf(features.mode));
  add("-numPos", options.positiveCount);
  add("-numNeg", options.negativeCount);
  add("-numStages", options.stageCount);
  add("-minHitRate", boosting.minHitRate);
  add("-maxFalseAlarmRate", boosting.maxFalseAlarmRate);
  add("-maxWeakCount", boosting.maxWeakCount);
  Recipe recipe = options.recipe;
  for (const RecipeNumber& number : numbersOf(recipe)) {
    if (number.value == decltype(number.value)(&recipe.mostRecallLoss) && recipe.baseModel.empty()) continue;
    std::visit([&](const auto* value) { add(number.flag, *value); }, number.value);
  }
  add("--seed", options.seed);
  if (!recipe.variation.mirror) flags.emplace_back("--no-mirror");
  if (recipe.portable) flags.emplace_back("--portable");
  return flags;
}

}  // namespace cascade
