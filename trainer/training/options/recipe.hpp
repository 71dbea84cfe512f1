#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include "samples/augmentation/sheet_looks.hpp"
#include "samples/augmentation/variation.hpp"
#include "trainer/boosting/stump_booster.hpp"

namespace cascade {

enum class Recipe : uint8_t { classic, fast, balanced, best };
inline constexpr std::array<std::string_view, 4> recipeNames{"classic", "fast", "balanced", "best"};
inline std::string_view nameOf(Recipe name) { return recipeNames[static_cast<size_t>(name)]; }

/// The options that the classic method does not have.
struct RecipeSettings {
  Recipe name = Recipe::classic;
  Variation variation;
  double heldOutShare = 0;
  int minedMillions = 0;  ///< of windows
  double backgroundViews = 0;
  SheetLooks looks;
  double featureBudget = 0;  ///< features per window
  double passRate = 0;
  double leastHitRate = 0;
  double earlyHitRate = 0;
  int firstStageSize = 0;
  double stageGrowth = 0;
  int featuresPerStage = 0;
  StumpOptions stumps;
  double mostRecallLoss = 0;  ///< that the stages added to `baseModel` may cost
  bool portable = false;
  std::filesystem::path baseModel;
  std::vector<std::filesystem::path> hardNegatives;

  bool isClassic() const { return name == Recipe::classic; }
};

struct RecipeNumber {
  const char* flag;
  std::variant<int*, double*> value;
  double least;
  double most;
  const char* help;
};

/// The recipe's numbers by their flags. The command line, the checks and the records all follow this list.
std::vector<RecipeNumber> numbersOf(RecipeSettings& recipe);

/// How many windows to search, of backgrounds with so many pixels.
uint64_t windowsToMine(const RecipeSettings& recipe, uint64_t pixels);

/// What a recipe's values follow, of the positives.
struct ObjectSupply {
  size_t count = 0;
  bool inPictures = false;  ///< most are boxes in whole pictures, and not crops

  /// The model then loses nothing by the ones that are held out, and gains from more samples.
  bool isPlenty() const { return count >= 2500; }
};

ObjectSupply supplyOf(std::span<const ObjectPatch> objects);

/// Whether objects are too scarce to leave any out of the model. The held-out ones then measure a trial
/// model.
bool trainsTrialModel(const RecipeSettings& recipe, size_t objectCount);

struct TrainingSettings;

/// Chooses the recipe if none was named, and gives its value to every option that was not given.
void applyRecipe(TrainingSettings& settings);

/// Once the positives are read: gives the recipe's values for such objects to the options that were not
/// given.
void fitRecipe(TrainingSettings& settings, ObjectSupply objects);

/// Throws a UsageError that names the flag, unless the options can be used together.
void checkRecipe(const TrainingSettings& settings);

/// The options that decide the model, as flags that would set them.
std::vector<std::string> recipeFlags(const TrainingSettings& settings);

}  // namespace cascade
