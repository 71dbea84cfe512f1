#include "samples/formats/result_listing.hpp"

#include <set>

#include "features/base/files.hpp"
#include "samples/formats/file_tree.hpp"
#include "samples/formats/json_values.hpp"
#include "samples/formats/yolo_settings.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view formsOfResults =
    "COCO results, a folder of YOLO or Pascal VOC files with scores, or the CSV or JSON of detect-objects";

bool listOwnJson(Document& document, ResultListing& listing) {
  const nlohmann::json& root = document.json();
  if (!root.is_array() || root.empty() || !root[0].contains("detections")) return false;
  listing.form = "JSON of detect-objects";
  forEachJsonItem(root, document.path().string(), [&](const nlohmann::json& item, const std::string& place) {
    const std::string frame = item.contains("frame") ? "#" + jsonText(item["frame"]) : "";
    NamedPicture& picture = listing.picture(jsonText(item.at("image")) + frame, place);
    picture.statedSize = jsonSize(item, "width", "height");
    forEachJsonItem(
        item.at("detections"), place + ", detections",
        [&](const nlohmann::json& found, const std::string& origin) {
          const auto number = [&](const char* key) { return jsonNumber(found.at(key)); };
          listing.add(picture,
                      {{number("x"), number("y"), number("width"), number("height")}, false, number("score")},
                      found.contains("label") ? jsonText(found["label"]) : "", origin);
        });
  });
  return true;
}

/// Files that are each named after a picture. Among them may be notes and lists, so a fault waits until the
/// picture is known.
void listSidecars(const std::vector<fs::path>& files, const fs::path& top, ResultListing& listing) {
  const bool isVoc = hasExtension(files.front(), ".xml");
  listing.form = isVoc ? "Pascal VOC" : "YOLO";
  listing.naming = PictureNaming::stem;
  listing.labelKind = isVoc ? LabelKind::name : LabelKind::classNumber;
  listing.files = files;
  for (const fs::path& file : files) {
    NamedPicture& picture =
        listing.picture(file.lexically_relative(top).replace_extension().string(), file.string());
    try {
      Document document(file);
      (isVoc ? listVocResults : listYoloResults)(document, picture, listing);
    } catch (const Error& error) {
      picture.problem = error.what();
    }
  }
  if (!isVoc) requireYoloOrder(listing);
}

void listResultFile(const fs::path& file, ResultListing& listing) {
  Document document(file, true);
  listing.files = {file};
  if (document.isJson() ? listOwnJson(document, listing) || listCocoResults(document, listing)
                        : listTableResults(document, listing))
    return;
  if (!hasExtension(file, ".txt .xml"))
    throw Error("{} is in none of the forms of results: {}", file.string(), formsOfResults);
  listSidecars({file}, file.parent_path(), listing);
}

void listResultFolder(const fs::path& folder, ResultListing& listing) {
  const FileTree tree(folder);
  const auto filesWith = [&](std::string_view extensions) {
    std::vector<fs::path> files;
    std::ranges::copy_if(tree.others(), std::back_inserter(files), [&](const fs::path& file) {
      return hasExtension(file, extensions) && !mayNameClasses(file);
    });
    return files;
  };
  for (const char* extension : {".xml", ".txt"}) {
    if (const std::vector<fs::path> files = filesWith(extension); !files.empty())
      return listSidecars(files, folder, listing);
  }
  const std::vector<fs::path> lists = filesWith(".json .csv");
  if (lists.empty()) throw Error("{} holds no results: {}", folder.string(), formsOfResults);
  if (lists.size() > 1)
    throw Error("{} holds both {} and {}. Name the one to score", folder.string(), lists[0].string(),
                lists[1].string());
  listResultFile(lists.front(), listing);
}

/// A list's boxes are taken for shares of the picture if none reaches past its first pixel.
void markListedShares(ResultListing& listing) {
  const auto isInPixels = [](const ListedBox& each) {
    return std::max(each.box.br().x, each.box.br().y) >= 2;
  };
  for (const NamedPicture& picture : listing.pictures) {
    if (std::ranges::any_of(picture.boxes, isInPixels)) return;
  }
  for (NamedPicture& picture : listing.pictures) {
    for (ListedBox& box : picture.boxes) box.relative = true;
  }
}

/// Results in the truth's folder may have been taken for its annotations, and would then score perfectly.
void requireOtherThanTruth(const ResultListing& listing, const ImageSet& truth) {
  std::set<std::string> sources;
  for (const ImageEntry& entry : truth.entries) {
    for (const Annotation& object : entry.objects)
      sources.insert(object.origin.substr(0, object.origin.rfind(", ")));
  }
  std::set<fs::path> own;
  for (const fs::path& file : listing.files) own.insert(fs::weakly_canonical(file));
  for (const std::string& source : sources) {
    if (isFile(source) && own.contains(fs::canonical(source)))
      throw Error("{} is read both as results and as the truth. Keep the results outside the truth's folder",
                  source);
  }
}

/// Labels that differ only by letter case become one. The truth's labels that the detector has, but never
/// gave, are added.
void settleLabels(const ResultListing& listing, const ImageSet& truth, ResultSet& results) {
  std::map<std::string, int> places;
  const auto placeOf = [&](const std::string& label) {
    const auto [place, isNew] = places.try_emplace(lowerCase(label), static_cast<int>(places.size()));
    if (isNew) results.labels.push_back(label);
    return place->second;
  };
  for (auto& [place, picture] : results.pictures) {
    for (ListedBox& box : picture.boxes) box.label = placeOf(listing.labels[box.label]);
  }
  if (places.size() > 1 && places.contains(""))
    throw Error("{} has boxes with labels and boxes without", listing.path.string());
  const bool isEmpty = places.empty();
  std::set<std::string> declared;
  std::ranges::transform(listing.declared, std::inserter(declared, declared.end()), lowerCase);
  results.namesClasses = places.size() > 1 || declared.size() > 1;
  for (const std::string& label : truth.labels) {
    if (isEmpty || declared.contains(lowerCase(label))) placeOf(label);
    results.namesClasses |= places.contains(lowerCase(label));
  }
}

}  // namespace

NamedPicture& ResultListing::picture(const std::string& name, const std::string& origin) {
  if (name.empty()) throw Error("{} names no picture", origin);
  const auto [place, isNew] = placeOfName.try_emplace(name, pictures.size());
  if (isNew) {
    pictures.emplace_back().origin = origin;
    pictures.back().name = name;
  }
  return pictures[place->second];
}

void ResultListing::add(NamedPicture& picture, ListedBox box, const std::string& label,
                        const std::string& origin) {
  if (box.box.width < 0 || box.box.height < 0)
    throw Error("{}: the box has a width or a height below 0", origin);
  if (!std::isfinite(box.box.br().x + box.box.br().y + box.box.area() + box.score))
    throw Error("{}: a number is too large", origin);
  if (picture.boxes.size() == mostBoxesPerImage)
    throw PastLimit("{}: {} has more boxes than the limit of {}", origin, shortened(picture.name),
                    mostBoxesPerImage);
  const auto [place, isNew] = placeOfSpelling.try_emplace(label, static_cast<int>(labels.size()));
  if (isNew) labels.push_back(label);
  if (labels.size() > mostResultLabels)
    throw PastLimit("{}: there are more labels than the limit of {}", origin, mostResultLabels);
  box.label = place->second;
  picture.boxes.push_back(box);
}

ResultSet readResults(const fs::path& path, const ImageSet& truth, const fs::path& names, const Log& log) {
  if (!isThere(path)) throw Error("there is no {}", path.string());
  ResultListing listing{path};
  isFolder(path) ? listResultFolder(path, listing) : listResultFile(path, listing);
  requireOtherThanTruth(listing, truth);
  markListedShares(listing);

  ResultSet results;
  std::vector<std::string> strangers;
  for (size_t i = 0; const std::optional<PicturePlace>& place : placeResults(listing, truth, log)) {
    NamedPicture& picture = listing.pictures[i++];
    if (place && !picture.problem.empty()) throw Error("{}", picture.problem);
    if (!place && picture.problem.empty()) strangers.push_back(picture.name);
    if (place) results.pictures.emplace(*place, std::move(picture));
  }
  if (results.pictures.empty() && !listing.pictures.empty()) {
    if (strangers.empty()) throw Error("{}", listing.pictures.front().problem);
    throw Error("{} names none of the pictures in {}. Its first is {}", path.string(), truth.form,
                shortened(strangers.front()));
  }
  if (!strangers.empty()) {
    log.warn("{} of the pictures in {} are not among those to validate on, and are left out; the first is {}",
             strangers.size(), path.string(), shortened(strangers.front()));
  }
  nameResultClasses(listing, truth, names);
  settleLabels(listing, truth, results);
  results.files = std::move(listing.files);
  log.info("{} is read as {}, on {} of the pictures", path.string(), listing.form, results.pictures.size());
  return results;
}

}  // namespace cascade
