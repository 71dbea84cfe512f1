#pragma once

#include "samples/augmentation/sheets.hpp"
#include "samples/augmentation/variation.hpp"
#include "trainer/boosting/stump_booster.hpp"

namespace cascade {

inline constexpr double mostBackgroundViews = 256;

/// How much a recipe spends on the whole detector.
struct WholeRecipe {
  int refinerSteps = 0;
  bool isWide = false;  ///< the refiner's early layers have more channels
  int windows = 0;
  double scaleFactor = 0;
  /// These are of the cascade of proposals. Each stage keeps both shares, of the positives and the negatives.
  int firstStageSize = 0;
  double hitRate = 0;
  double passRate = 0;
};

/// The settings that the classic method does not have. The table of fields says what each means.
struct RecipeSettings {
  Recipe name = Recipe::classic;
  Variation variation;
  double heldOutShare = 0;
  int minedMillions = 0;  ///< of windows
  double backgroundViews = 0;
  SheetOptions sheets;
  double featureBudget = 0;  ///< features per window
  double passRate = 0;
  double leastHitRate = 0;
  double earlyHitRate = 0;
  int firstStageSize = 0;
  double stageGrowth = 0;
  int featuresPerStage = INT32_MAX;
  StumpOptions stumps;
  double mostRecallLoss = 0;  ///< that the stages added to another model may cost
  WholeRecipe whole;
};

/// How many windows to search, of backgrounds with so many pixels.
uint64_t windowsToMine(const RecipeSettings& recipe, uint64_t pixels);

/// The facts about the positives that a recipe's values depend on.
struct ObjectSupply {
  size_t count = 0;
  bool inPictures = false;  ///< most are boxes in whole pictures, and not crops

  /// The model then loses nothing by the ones that are held out, and gains from more samples.
  bool isPlenty() const { return count >= 2500; }
};

ObjectSupply supplyOf(std::span<const ObjectPatch> objects);

struct TrainingSettings;

/// Sets all that the recipe `settings.recipe.name` decides, for such objects.
void setRecipeDefaults(TrainingSettings& settings, ObjectSupply objects);

/// Whether the options allow a whole detector.
bool mayTrainWhole(const TrainingSettings& settings);

/// Whether objects are too scarce to leave any out of the model. The held-out ones then measure a trial
/// model.
bool trainsTrialModel(const TrainingSettings& settings, size_t objectCount);

}  // namespace cascade
