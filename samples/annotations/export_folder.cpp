#include "samples/annotations/export_folder.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "samples/annotations/formats.hpp"
#include "samples/files.hpp"
#include "samples/image_file.hpp"
#include "samples/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// The folder that holds both the annotations at `path` and their images.
fs::path topOf(const fs::path& path) {
  const fs::path folder = isFolder(path) ? path : path.parent_path() / "";
  const fs::path named = folder.empty() ? "." : folder;
  const std::string name = lowerCase(fs::canonical(named).filename().string());
  return name == "annotations" || name == "labels" ? (named / "..").lexically_normal() : named;
}

ImageSet readAnnotations(const FileTree& tree, const fs::path& onlyFile, int frameStep) {
  ImageSet set;
  const auto candidates = [&](std::string_view extension) {
    if (onlyFile.empty()) return tree.withExtension(extension);
    return lowerCase(onlyFile.extension().string()) == extension ? std::vector{onlyFile}
                                                                 : std::vector<fs::path>();
  };
  for (const fs::path& file : candidates(".xml")) {
    const XmlFile xml(file);
    const std::string root = xml.root().name();
    if (root == "annotation") readVoc(file, xml.root(), tree, set);
    if (root == "annotations") readCvat(file, xml.root(), tree, frameStep, set);
    if (root.starts_with("annotation")) set.form = root == "annotation" ? "Pascal VOC" : "CVAT XML";
  }
  if (!set.entries.empty()) return set;
  for (const fs::path& file : candidates(".json")) {
    // COCO's own download describes each image three times.
    const std::string name = file.filename().string();
    if (onlyFile.empty() && (name.starts_with("captions_") || name.starts_with("person_keypoints_")))
      continue;
    if (readCoco(file, tree, set)) set.form = "COCO";
  }
  if (!set.entries.empty()) return set;
  if (!onlyFile.empty())
    throw Error("{} describes no images as Pascal VOC, COCO or CVAT XML do", onlyFile.string());
  readYolo(tree, set);
  set.form = "YOLO";
  return set;
}

/// Pascal VOC names its splits in lists, not folders.
bool keepVocTrainList(const FileTree& tree, ImageSet& set) {
  std::map<Subset, std::set<std::string>> stems;
  for (const fs::path& list : tree.withExtension(".txt")) {
    const std::string name = lowerCase(list.stem().string());
    if (list.parent_path().filename() != "Main" || name.find('_') != std::string::npos) continue;
    for (const TextLine& line : readTextLines(list))
      stems[subsetNamed(name)].insert(fs::path(line.text).filename().string());
  }
  if (stems[Subset::train].empty()) return false;
  return std::erase_if(set.entries, [&](const ImageEntry& entry) {
           const std::string stem = entry.file.stem().string();
           return stems[Subset::heldOut].contains(stem) && !stems[Subset::train].contains(stem);
         }) > 0;
}

void reportUnlabelled(const FileTree& tree, ImageSet& set) {
  std::set<fs::path> labelled;
  for (const ImageEntry& entry : set.entries) labelled.insert(entry.file);
  for (const fs::path& image : tree.images()) {
    const bool isMask = image.parent_path().filename().string().starts_with("Segmentation");
    if (!labelled.contains(image) && !isMask) set.findings.push_back({Flaw::unlabelled, image.string()});
  }
}

ImageSet plainFolder(const FileTree& tree) {
  ImageSet set{"folder", {}};
  for (const fs::path& file : tree.files()) {
    if (kindOf(file) != FileKind::other) set.entries.push_back({file.string(), file});
  }
  if (set.entries.empty()) throw Error("there are no images or videos in {}", tree.top().string());
  for (const char* extension : {".csv", ".json", ".xml", ".dat"}) {
    if (const auto files = tree.withExtension(extension); !files.empty()) {
      spdlog::warn(
          "{} is not Pascal VOC, YOLO, COCO or CVAT XML, so the images in {} are taken whole. If it is an "
          "info list, name it",
          files.front().string(), tree.top().string());
    }
  }
  return set;
}

}  // namespace

ImageSet readFolder(const fs::path& path, const ReadOptions& options) {
  const std::string extension = lowerCase(path.extension().string());
  const fs::path onlyFile = isFile(path) && (extension == ".xml" || extension == ".json") ? path : fs::path();
  const FileTree whole(options.imageRoot.empty() || onlyFile.empty() ? topOf(path) : options.imageRoot);
  FileTree tree = whole;
  bool hasSplits = onlyFile.empty() && tree.keepTrainSplit();
  ImageSet set = readAnnotations(tree, onlyFile, options.frameStep);
  if (set.entries.empty()) {
    if (!isFolder(path)) throw Error("no image near {} has a YOLO label file", path.string());
    return plainFolder(whole.top() == path ? whole : FileTree(path));
  }
  if (onlyFile.empty()) {
    reportUnlabelled(tree, set);
    hasSplits |= keepVocTrainList(tree, set);
  }
  if (hasSplits) spdlog::info("{}: using only the train split, not valid or test", path.string());
  // By image, so that the same boxes give the same model in every format.
  std::ranges::stable_sort(set.entries, {},
                           [](const ImageEntry& entry) -> const std::string& { return entry.file.native(); });
  return set;
}

}  // namespace cascade
