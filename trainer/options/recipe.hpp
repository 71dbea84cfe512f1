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

enum class RecipeName : uint8_t { classic, fast, balanced, best };
inline constexpr std::array<std::string_view, 4> recipeNames{"classic", "fast", "balanced", "best"};
inline std::string_view nameOf(RecipeName name) { return recipeNames[static_cast<size_t>(name)]; }

/// The options that the classic method does not have.
struct Recipe {
  RecipeName name = RecipeName::classic;
  Variation variation;
  double heldOutShare = 0;
  int minedMillions = 0;  ///< of windows
  SheetLooks looks;
  double earlyHitRate = 0;
  int firstStageSize = 0;
  double stageGrowth = 0;
  int featuresPerStage = 0;
  StumpOptions stumps;
  double mostRecallLoss = 0;  ///< that the stages added to `baseModel` may cost
  bool portable = false;
  std::filesystem::path baseModel;
  std::vector<std::filesystem::path> hardNegatives;

  bool isClassic() const { return name == RecipeName::classic; }
};

struct RecipeNumber {
  const char* flag;
  std::variant<int*, double*> value;
  double least;
  double most;
  const char* help;
};

/// The recipe's numbers by their flags. The command line, the checks and the records all follow this list.
std::vector<RecipeNumber> numbersOf(Recipe& recipe);

struct TrainOptions;

/// Chooses the recipe if none was named, and gives its value to every option that was not given.
void applyRecipe(TrainOptions& options);

/// Throws a UsageError that names the flag, unless the options can be used together.
void checkRecipe(const TrainOptions& options);

/// The options that decide the model, as flags that would set them.
std::vector<std::string> recipeFlags(const TrainOptions& options);

}  // namespace cascade
