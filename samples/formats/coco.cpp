#include "features/base/files.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/json_values.hpp"

namespace cascade {
namespace {

using Json = nlohmann::json;

cv::Rect2d cocoBox(const Json& object, const std::string& origin) {
  if (!object.contains("bbox") || object["bbox"].empty())
    return boundsOf(jsonNumbers(object.at("segmentation")));
  const std::vector<double> box = jsonNumbers(object["bbox"]);
  if (box.size() != 4) throw Error("{}: bbox has {} numbers, not 4", origin, box.size());
  const Json::json_pointer rotation("/attributes/rotation");
  // Adding a size and taking it off again would change its last digit, and with it a borderline overlap.
  const cv::Rect2d stated(box[0], box[1], box[2], box[3]);
  return boundsOfTurned(stated.empty() ? cv::Rect2d(stated.tl(), stated.br()) : stated,
                        object.contains(rotation) ? jsonNumber(object[rotation]) : 0);
}

bool isOfLabelStudio(Document& document) {
  const Json::json_pointer contributor("/info/contributor");
  return document.stem() == "result" ||
         (document.json().contains(contributor) && document.json()[contributor] == "Label Studio");
}

/// COCO's own download describes each picture several times.
bool repeatsInstances(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  return std::ranges::any_of(splitWords("person_keypoints_ stuff_ panoptic_"), [&](std::string_view kind) {
    return name.starts_with(kind) && isFile(file.parent_path() / ("instances_" + name.substr(kind.size())));
  });
}

}  // namespace

bool isCoco(Document& document, const FileTree& /*tree*/) {
  if (!document.isJson() || (!document.isNamed() && repeatsInstances(document.path()))) return false;
  return document.json().contains("images") && document.json().contains("categories");
}

void readCoco(Document& document, Reading& reading) {
  const Json& root = document.json();
  const auto forEach = [&](const char* list, const auto& read) {
    if (root.contains(list))
      forEachJsonItem(root[list], fmt::format("{}, {}", document.path().string(), list), read);
  };
  // Label Studio shows photos upright, but states their size before the turn, and scales polygons by that.
  const bool shownUpright = isOfLabelStudio(document);
  std::map<std::string, std::string> labels;
  forEach("categories", [&](const Json& category, const std::string&) {
    reading.set.labels.push_back(labels[jsonText(category.at("id"))] = jsonText(category.at("name")));
  });
  reading.set.categoryIds.insert(reading.set.categoryIds.end(), labels.begin(), labels.end());
  std::map<std::string, size_t> placeOf;
  forEach("images", [&](const Json& image, const std::string& origin) {
    if (!placeOf.emplace(jsonText(image.at("id")), reading.found.size()).second)
      throw Error("{}: another image has this id", origin);
    ImageEntry& entry = reading.addNamed(jsonText(image.at("file_name")), document, origin).entry;
    // A test split may come without its answers.
    entry.annotated = root.contains("annotations");
    entry.statedSize = jsonSize(image, "width", "height");
    entry.shownUpright = shownUpright;
    entry.id = jsonText(image.at("id"));
  });
  forEach("annotations", [&](const Json& object, const std::string& origin) {
    const auto place = placeOf.find(jsonText(object.at("image_id")));
    const auto label = labels.find(jsonText(object.at("category_id")));
    if (place == placeOf.end()) throw Error("{}: no image has this image_id", origin);
    if (label == labels.end()) throw Error("{}: no category has this category_id", origin);
    if (!object.contains("bbox") && !object.contains("segmentation") && object.contains("keypoints")) return;
    ImageEntry& entry = reading.found[place->second].entry;
    Annotation found{cocoBox(object, origin), origin, label->second, false, jsonFlag(object, "iscrowd")};
    const bool isPolygon = object.contains("segmentation") && !object["segmentation"].empty();
    if (const auto [width, height] = entry.statedSize; shownUpright && isPolygon && width > 0 && height > 0) {
      found.box = {found.box.x / width, found.box.y / height, found.box.width / width,
                   found.box.height / height};
      found.relative = true;
    }
    entry.objects.push_back(std::move(found));
  });
}

}  // namespace cascade
