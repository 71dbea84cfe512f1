#include "samples/formats/format_table.hpp"
#include "samples/formats/json_values.hpp"

namespace cascade {
namespace {

/// Apple's tools and the others spell the keys in several ways. Null if the item has none of them.
const nlohmann::json* valueOfAny(const nlohmann::json& item, std::string_view keys) {
  for (auto member = item.begin(); item.is_object() && member != item.end(); ++member) {
    if (isAmong(lowerCase(member.key()), keys)) return &member.value();
  }
  return nullptr;
}

constexpr std::string_view createMlName = "image imagefilename";
constexpr std::string_view createMlObjects = "annotations annotation";

}  // namespace

bool isCreateMl(Document& document, const FileTree& /*tree*/) {
  if (!document.isJson() || !document.json().is_array()) return false;
  bool isLikely = false;
  for (const nlohmann::json& item : document.json()) {
    const nlohmann::json* objects = valueOfAny(item, createMlObjects);
    if (valueOfAny(item, createMlName) == nullptr || objects == nullptr || !objects->is_array()) continue;
    if (!objects->empty()) return objects->front().contains("coordinates");
    isLikely = true;
  }
  return isLikely;
}

void readCreateMl(Document& document, Reading& reading) {
  const auto readPicture = [&](const nlohmann::json& item, const std::string& place) {
    const nlohmann::json* name = valueOfAny(item, createMlName);
    const nlohmann::json* objects = valueOfAny(item, createMlObjects);
    if (name == nullptr || objects == nullptr)
      throw Error(R"({}: "image" or "annotations" is missing)", place);
    // labelImg writes a file for each picture.
    const bool isSidecar =
        document.json().size() == 1 && !reading.tree.imagesOfSidecar(document.path()).empty();
    ImageEntry& entry = (isSidecar ? reading.addSidecar(document, jsonText(*name))
                                   : reading.addNamed(jsonText(*name), document, place))
                            .entry;
    forEachJsonItem(
        *objects, place + ", annotations", [&](const nlohmann::json& object, const std::string& origin) {
          const auto number = [&](const char* key) { return jsonNumber(object.at("coordinates").at(key)); };
          const cv::Point2d centre(number("x"), number("y"));
          const cv::Point2d reach(number("width") / 2, number("height") / 2);
          entry.objects.push_back({{centre - reach, centre + reach}, origin, jsonText(object.at("label"))});
        });
  };
  forEachJsonItem(document.json(), document.path().string(), readPicture);
}

}  // namespace cascade
