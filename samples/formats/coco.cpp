#include <nlohmann/json.hpp>

#include "samples/formats/formats.hpp"
#include "samples/io/files.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

using Json = nlohmann::json;

/// Tools write ids as numbers or as strings.
std::string cocoId(const Json& id) {
  return id.is_string() ? id.get<std::string>() : fmt::format("{}", id.get<double>());
}

cv::Rect2d cocoBox(const Json& object, const std::string& origin) {
  if (object.contains("bbox") && !object["bbox"].empty()) {
    const auto box = object["bbox"].get<std::vector<double>>();
    if (box.size() != 4) throw Error("{}: bbox has {} numbers, not 4", origin, box.size());
    return boundsOfTurned({box[0], box[1], box[2], box[3]},
                          object.value(Json::json_pointer("/attributes/rotation"), 0.0));
  }
  std::vector<double> coordinates;
  for (const Json& polygon : object.at("segmentation")) {
    std::ranges::copy(polygon.get<std::vector<double>>(), std::back_inserter(coordinates));
  }
  return boundsOf(coordinates);
}

int cocoSide(const Json& image, const char* name) {
  return image.contains(name) && !image[name].is_null()
             ? static_cast<int>(std::clamp<double>(image[name].get<double>(), 0, INT32_MAX))
             : 0;
}

/// Calls `read` with each item of a top-level list and its place, which the library's errors then name.
template <class Read>
void forEachCocoItem(const std::filesystem::path& file, const Json& root, const char* list, Read read) {
  if (!root.contains(list)) return;
  if (!root[list].is_array()) throw Error("{}: \"{}\" is not a list", file.string(), list);
  for (size_t index = 0; const Json& item : root[list]) {
    const std::string origin = fmt::format("{}, {}[{}]", file.string(), list, index++);
    try {
      read(item, origin);
    } catch (const Json::exception& error) {
      throw Error("{}: {}", origin, shortened(error.what()));
    }
  }
}

}  // namespace

bool readCoco(const std::filesystem::path& file, const FileTree& tree, Dataset& set) {
  Json root;
  try {
    root = Json::parse(readFile(file, mostJsonBytes));
  } catch (const Json::exception& error) {
    throw Error("{} is not valid JSON: {}", file.string(), shortened(error.what()));
  }
  if (root.contains("shapes"))
    throw Error("{} is LabelMe's format. Export it as Pascal VOC, YOLO, COCO or CVAT XML", file.string());
  if (!root.contains("images") || !root.contains("categories")) return false;

  std::map<std::string, std::string> labels;
  forEachCocoItem(file, root, "categories", [&](const Json& category, const std::string&) {
    set.labels.push_back(labels[cocoId(category.at("id"))] = category.at("name").get<std::string>());
  });
  std::map<std::string, size_t> entryOf;
  forEachCocoItem(file, root, "images", [&](const Json& image, const std::string& origin) {
    const auto name = image.at("file_name").get<std::string>();
    if (!entryOf.emplace(cocoId(image.at("id")), set.entries.size()).second)
      throw Error("{}: another image has this id", origin);
    set.entries.push_back({fmt::format("{}, {}", origin, shortened(name)),
                           tree.findImage(name, file),
                           true,
                           {},
                           {cocoSide(image, "width"), cocoSide(image, "height")}});
  });
  forEachCocoItem(file, root, "annotations", [&](const Json& object, const std::string& origin) {
    const auto entry = entryOf.find(cocoId(object.at("image_id")));
    const auto label = labels.find(cocoId(object.at("category_id")));
    if (entry == entryOf.end()) throw Error("{}: no image has this image_id", origin);
    if (label == labels.end()) throw Error("{}: no category has this category_id", origin);
    const bool crowd = object.contains("iscrowd") && (object["iscrowd"] == 1 || object["iscrowd"] == true);
    set.entries[entry->second].objects.push_back(
        {cocoBox(object, origin), origin, label->second, false, crowd});
  });
  return true;
}

}  // namespace cascade
