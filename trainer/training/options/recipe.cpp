#include "trainer/model/portable.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

void setRecipeDefaults(TrainingSettings& settings, ObjectSupply objects) {
  const auto byName = [&](auto fast, auto balanced, auto best) {
    return settings.recipe.name == Recipe::fast ? fast
                                                : (settings.recipe.name == Recipe::best ? best : balanced);
  };
  const int effort = objects.isPlenty() ? 2 : 1;
  settings.positiveCount = settings.negativeCount = effort * byName(8000, 8000, 16'000);
  settings.stageCount = 30;
  settings.fit = Fit::matchArea;
  settings.annotatedAs = AnnotatedAs::wholePictures;
  settings.augments = true;
  settings.choosesLength = !settings.given.numStages;
  settings.params.features = {.type = FeatureType::lbp, .mode = HaarMode::core, .threeBandWeight = 3};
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
                      .mirror = !settings.given.noMirror};
  recipe.heldOutShare = 0.2 / effort;
  recipe.minedMillions = byName(700, 2000, 6000);
  recipe.backgroundViews = effort * byName(1.5, 1.5, 4.0);
  recipe.sheets = {.flips = flipsAndTurns, .zoom = 1.8, .mostOverlap = 0.25};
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
  // Crops need a laxer cascade, since nothing shows how their objects look in pictures.
  recipe.whole = {.refinerSteps = settings.given.refinerSteps.value_or((objects.inPictures ? 1 : effort) *
                                                                       byName(800, 2500, 8000)),
                  .isWide = byName(false, false, true),
                  .windows = byName(96, 128, 256),
                  .scaleFactor = objects.inPictures ? byName(1.3, 1.3, 1.2) : byName(1.3, 1.2, 1.15),
                  .firstStageSize = objects.inPictures ? byName(4, 4, 8) : byName(4, 6, 8),
                  .hitRate = objects.inPictures ? byName(0.9, 0.93, 0.97) : 0.97,
                  .passRate = objects.inPictures ? byName(0.2, 0.22, 0.25) : 0.3};
  // The samples of a .vec were shrunk to a cascade's window, and are coarser than a refiner's crops.
  const bool hasImages =
      !settings.positives.pictures.empty() ||
      !std::ranges::all_of(settings.positivePaths(), [&](const auto& path) { return settings.isVec(path); });
  settings.trainsWhole =
      mayTrainWhole(settings) && (hasImages || settings.given.refiner || settings.given.refinerSteps);
  if (!settings.given.extend.empty()) {
    // The added stages should pass whatever windows the model finds on an object, and it sifts the draws
    // itself.
    recipe.variation.shift = 2;
    recipe.variation.scale = 0.2;
    settings.params.boosting.minHitRate = 0.998F;
    settings.params.boosting.maxFalseAlarmRate = 0.75F;
    recipe.sheets.mostOverlap = 0;
    recipe.passRate = 0;
    recipe.leastHitRate = 1;
    recipe.backgroundViews = mostBackgroundViews;
    recipe.minedMillions /= 4;
  }
  if (settings.given.portable) {
    settings.params.features.type = FeatureType::haar;
    settings.params.boosting.maxWeakCount =
        std::min(settings.params.boosting.maxWeakCount, mostPortableStumps);
  }
}

bool mayTrainWhole(const TrainingSettings& settings) {
  const TrainOptions& given = settings.given;
  return !settings.isClassic() && !given.noRefiner && !given.portable && given.extend.empty();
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

bool trainsTrialModel(const TrainingSettings& settings, size_t objectCount) {
  return !ObjectSupply{objectCount}.isPlenty() && settings.recipe.heldOutShare > 0 &&
         settings.given.extend.empty();
}

}  // namespace cascade
