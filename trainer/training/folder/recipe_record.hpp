#pragma once

#include "trainer/training/options/settings.hpp"

namespace cascade {

/// What recipe.xml says of the recipe that trains a folder. docs/files.md has the format.
struct RecipeRecord {
  Recipe name = Recipe::balanced;
  int threeBandWeight = 3;
  bool extendsModel = false;
  std::vector<std::string> flags;
};

RecipeRecord recordOf(const TrainingSettings& settings);
std::string recipeXml(const RecipeRecord& record);
RecipeRecord readRecipeRecord(const std::filesystem::path& path);

}  // namespace cascade
