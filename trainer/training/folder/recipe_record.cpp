#include "trainer/training/folder/recipe_record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "features/base/text.hpp"
#include "samples/io/xml_file.hpp"
#include "trainer/model/xml_document.hpp"

namespace cascade {
namespace {

constexpr int recipeFormatVersion = 1;

}  // namespace

RecipeRecord recordOf(const TrainingSettings& settings) {
  return {settings.recipe.name, settings.params.features.threeBandWeight, !settings.recipe.baseModel.empty(),
          recipeFlags(settings)};
}

std::string recipeXml(const RecipeRecord& record) {
  return xmlDocument("recipe", [&](cv::FileStorage& out) {
    out << "formatVersion" << recipeFormatVersion << "name" << std::string(nameOf(record.name));
    out << "threeBandWeight" << record.threeBandWeight << "extendsModel" << (record.extendsModel ? 1 : 0);
    out << "options" << "[";
    for (const std::string& flag : record.flags) out << "{" << "flag" << flag << "}";
    out << "]";
  });
}

RecipeRecord readRecipeRecord(const std::filesystem::path& path) {
  const XmlFile file(path);
  const XmlElement root = file.storageRoot();
  root.requireFormatVersion(recipeFormatVersion);
  const std::string name = root.text("name");
  const auto* const known = std::ranges::find(recipeNames.begin() + 1, recipeNames.end(), name);
  if (known == recipeNames.end()) root.reject(fmt::format("<name> cannot be {}", shortened(name)));
  RecipeRecord record{static_cast<Recipe>(known - recipeNames.begin()),
                      root.integer("threeBandWeight"),
                      root.integer("extendsModel") != 0,
                      {}};
  if (record.threeBandWeight != 2 && record.threeBandWeight != 3)
    root.reject("<threeBandWeight> is not 2 or 3");
  for (const XmlElement& option : root.child("options").children())
    record.flags.push_back(option.text("flag"));
  return record;
}

}  // namespace cascade
