#include "trainer/training/folder/recipe_record.hpp"

#include "features/base/text.hpp"
#include "samples/io/xml_file.hpp"
#include "trainer/model/names.hpp"
#include "trainer/training/options/option_values.hpp"

namespace cascade {

constexpr int recipeFormatVersion = 1;

RecipeRecord recordOf(const TrainingSettings& settings) {
  return {settings.recipe.name, settings.params.features.threeBandWeight, !settings.given.extend.empty(),
          asFlags(recipeValues(settings))};
}

std::string recipeXml(const RecipeRecord& record) {
  return xmlDocument("recipe", [&](cv::FileStorage& out) {
    out << "formatVersion" << recipeFormatVersion << "name" << nameOf(record.name);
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
  const Recipe known = choiceNamed<Recipe>(name).value_or(Recipe::classic);
  if (known == Recipe::classic) root.reject(fmt::format("<name> cannot be {}", shortened(name)));
  RecipeRecord record{known, root.integer("threeBandWeight"), root.integer("extendsModel") != 0, {}};
  if (record.threeBandWeight != 2 && record.threeBandWeight != 3)
    root.reject("<threeBandWeight> is not 2 or 3");
  for (const XmlElement& option : root.child("options").children())
    record.flags.push_back(option.text("flag"));
  return record;
}

}  // namespace cascade
