#include "features/base/files.hpp"
#include "samples/formats/format_table.hpp"
#include "samples/formats/json_values.hpp"
#include "samples/formats/result_listing.hpp"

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

ListedBox cocoResult(const Json& object, const std::string& origin) {
  if (!object.contains("score")) throw Error("{}: the box has no score, so it cannot be ranked", origin);
  const std::vector<double> box = jsonNumbers(object.at("bbox"));
  if (box.size() != 4) throw Error("{}: bbox has {} numbers, not 4", origin, box.size());
  return {{box[0], box[1], box[2], box[3]}, false, jsonNumber(object["score"])};
}

/// A whole data set whose annotations have scores. Its ids mean nothing outside it.
void listScoredCoco(const Json& root, const std::string& file, ResultListing& listing) {
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> names;
  forEachJsonItem(root["categories"], file + ", categories", [&](const Json& category, const std::string&) {
    listing.declared.push_back(labels[jsonText(category.at("id"))] = jsonText(category.at("name")));
  });
  forEachJsonItem(root["images"], file + ", images", [&](const Json& image, const std::string& origin) {
    const auto [name, isNew] = names.emplace(jsonText(image.at("id")), jsonText(image.at("file_name")));
    if (!isNew) throw Error("{}: another image has this id", origin);
    listing.picture(name->second, origin).statedSize = jsonSize(image, "width", "height");
  });
  forEachJsonItem(
      root["annotations"], file + ", annotations", [&](const Json& object, const std::string& origin) {
        const auto name = names.find(jsonText(object.at("image_id")));
        const auto label = labels.find(jsonText(object.at("category_id")));
        if (name == names.end()) throw Error("{}: no image has this image_id", origin);
        if (label == labels.end()) throw Error("{}: no category has this category_id", origin);
        listing.add(listing.picture(name->second, origin), cocoResult(object, origin), label->second, origin);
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

bool listCocoResults(Document& document, ResultListing& listing) {
  const Json& root = document.json();
  listing.form = "COCO results";
  if (root.contains("images") && root.contains("categories") && root.contains("annotations")) {
    listScoredCoco(root, document.path().string(), listing);
    return true;
  }
  const Json& list = root.contains("annotations") ? root["annotations"] : root;
  if (!list.is_array() || (!list.empty() && !list[0].contains("bbox"))) return false;
  // Some programs add names to the ids, and those leave no doubt.
  const auto allHave = [&](const char* key) {
    return std::ranges::all_of(
        list, [&](const Json& object) { return object.contains(key) && object[key].is_string(); });
  };
  if (!allHave("file_name")) listing.naming = PictureNaming::imageId;
  if (!allHave("category_name")) listing.labelKind = LabelKind::categoryId;
  forEachJsonItem(list, document.path().string(), [&](const Json& object, const std::string& origin) {
    const Json& name = object.at(listing.naming == PictureNaming::path ? "file_name" : "image_id");
    const Json& label = object.at(listing.labelKind == LabelKind::name ? "category_name" : "category_id");
    listing.add(listing.picture(jsonText(name), origin), cocoResult(object, origin), jsonText(label), origin);
  });
  return true;
}

}  // namespace cascade
