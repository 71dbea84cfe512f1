#include "samples/formats/export_folder.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <set>

#include "samples/formats/formats.hpp"
#include "samples/formats/path_finder.hpp"
#include "samples/io/files.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

bool isNamed(const fs::path& folder, std::string_view names) {
  return std::ranges::count(splitWords(names), lowerCase(fs::weakly_canonical(folder).filename().string())) >
         0;
}

bool isImageFolder(const fs::path& folder) { return isNamed(folder, imageFolderNames); }
bool isLabelFolder(const fs::path& folder) { return isNamed(folder, "annotations labels xmls imagesets"); }

/// The files of `folder` and, where it is one half of an export, those of the other half.
FileTree treeAround(const fs::path& folder, const fs::path& imageRoot) {
  FileTree tree(folder);
  const bool hasImages = !tree.images().empty();
  if (!hasImages && !imageRoot.empty()) tree.add(imageRoot);
  const fs::path parent = (folder / "..").lexically_normal();
  if (!hasImages && isLabelFolder(parent) &&
      isFolder(parent / "../images" / fs::canonical(folder).filename())) {
    return FileTree((parent / "../images" / fs::canonical(folder).filename()).lexically_normal());
  }
  if (hasImages ? !isImageFolder(folder) : !isLabelFolder(folder)) return tree;
  for (const fs::path& sibling : fs::directory_iterator(parent)) {
    if (!isThere(sibling) || fs::equivalent(sibling, folder)) continue;
    const bool holdsImages =
        isImageFolder(sibling) || subsetNamed(sibling.filename().string()) != Subset::unnamed;
    const bool wanted = isFolder(sibling) ? isLabelFolder(sibling) || (!hasImages && holdsImages)
                                          : kindOf(sibling) == FileKind::other;
    if (wanted) tree.add(sibling);
  }
  return tree;
}

Dataset readAnnotations(const FileTree& tree, const fs::path& onlyFile, int frameStep, Subset wanted) {
  Dataset set;

  const auto candidates = [&](std::string_view extension) {
    if (onlyFile.empty()) return tree.withExtension(extension);
    return lowerCase(onlyFile.extension().string()) == extension ? std::vector{onlyFile}
                                                                 : std::vector<fs::path>();
  };
  for (const fs::path& file : candidates(".xml")) {
    const XmlFile xml(file);
    const std::string root = xml.root().name();
    if (root == "annotation") readVoc(file, xml.root(), tree, set);
    if (root == "annotations") readCvat(file, xml.root(), tree, frameStep, wanted, set);
    if (!root.starts_with("annotation")) continue;
    set.form = root == "annotation" ? "Pascal VOC" : "CVAT XML";
    set.annotationFiles.push_back(file);
  }
  for (const fs::path& file : set.entries.empty() ? candidates(".json") : std::vector<fs::path>()) {
    // COCO's own download describes each image three times.
    const std::string name = file.filename().string();
    if (onlyFile.empty() && (name.starts_with("captions_") || name.starts_with("person_keypoints_")))
      continue;
    if (!readCoco(file, tree, set)) continue;
    set.form = "COCO";
    set.annotationFiles.push_back(file);
  }
  if (!onlyFile.empty()) {
    if (set.entries.empty())
      throw Error("{} describes no images as Pascal VOC, COCO or CVAT XML do", onlyFile.string());
    return set;
  }

  std::set<fs::path> labelled;
  for (const ImageEntry& entry : set.entries) labelled.insert(entry.file);
  std::vector<ImageEntry> others;
  for (const fs::path& image : tree.images()) {
    const bool isMask = image.parent_path().filename().string().starts_with("Segmentation");
    if (!labelled.contains(image) && !isMask) others.push_back({image.string(), image});
  }
  for (const fs::path& file : tree.files()) {
    if (kindOf(file) == FileKind::video && !labelled.contains(file))
      set.findings.push_back({Flaw::unlabelled, file.string()});
  }
  const std::vector<fs::path> labelFolders = addYoloLabels(std::move(others), tree, set);
  if (set.form == "YOLO") noteLabelsWithoutImages(labelFolders, tree, set);
  return set;
}

/// Pascal VOC, Darknet and some YOLO sets name their splits in lists, not folders.
bool keepListedSplit(const FileTree& tree, Subset wanted, Dataset& set) {
  std::map<Subset, std::set<std::string>> stems;
  for (const fs::path& list : tree.withExtension(".txt")) {
    const std::string name = lowerCase(list.stem().string());
    const bool isLabelFile = tree.hasImageFor(list);
    if (subsetNamed(name) == Subset::unnamed || splitWords(name, "_-. ").size() > 1 || isLabelFile) continue;
    set.annotationFiles.push_back(list);
    for (const TextLine& line : readTextLines(list)) {
      const fs::path listed = portablePath(line.text);
      stems[subsetNamed(name)].insert(
          (kindOf(listed) == FileKind::other ? listed.filename() : listed.stem()).string());
    }
  }
  if (stems[wanted].empty()) return false;
  return std::erase_if(set.entries, [&](const ImageEntry& entry) {
           const std::string stem = entry.file.stem().string();
           return stems[otherSubset(wanted)].contains(stem) && !stems[wanted].contains(stem);
         }) > 0;
}

Dataset allPictures(const FileTree& tree) {
  Dataset set{"folder", {}};
  for (const fs::path& file : tree.files()) {
    if (kindOf(file) != FileKind::other) set.entries.push_back({file.string(), file});
  }
  if (set.entries.empty()) throw Error("there are no images or videos in {}", tree.top().string());
  return set;
}

Dataset plainFolder(const FileTree& tree) {
  Dataset set = allPictures(tree);
  for (const char* extension : {".csv", ".json", ".xml", ".dat", ".txt"}) {
    const std::vector<fs::path> files = tree.withExtension(extension);
    const auto suspect = std::ranges::find_if(
        files, [&](const fs::path& file) { return file.extension() != ".txt" || tree.hasImageFor(file); });
    if (suspect == files.end()) continue;
    spdlog::warn(
        "{} is not Pascal VOC, YOLO, COCO or CVAT XML as tools lay them out, so the images in {} are taken "
        "whole. If it is an info list, name it",
        suspect->string(), tree.top().string());
  }
  return set;
}

}  // namespace

Dataset readFolder(const fs::path& path, const ReadOptions& options, Purpose purpose) {
  if (purpose == Purpose::pictures && isFolder(path)) return allPictures(FileTree(path));
  const Subset wanted = purpose == Purpose::truth ? Subset::heldOut : Subset::train;
  const std::string extension = lowerCase(path.extension().string());
  const fs::path onlyFile = isFile(path) && (extension == ".xml" || extension == ".json") ? path : fs::path();
  fs::path folder = isFolder(path) ? path : yoloFolderOf(path);
  if (folder.empty()) folder = ".";
  FileTree tree = treeAround(folder, options.imageRoot);
  if (isFile(path) && std::ranges::count(tree.files(), path) == 0) tree.add(path);
  bool hasSplits = onlyFile.empty() && tree.keepSplit(wanted);
  Dataset set = readAnnotations(tree, onlyFile, options.frameStep, wanted);
  // Annotations from beside the folder count only if they speak of its images.
  const bool borrowed = isFolder(path) && isImageFolder(path);
  if (borrowed &&
      std::ranges::all_of(set.entries, [](const ImageEntry& entry) { return entry.file.empty(); }))
    set = {};
  if (set.entries.empty()) {
    if (!isFolder(path)) throw Error("no image in {} has a YOLO label file", folder.string());
    tree = FileTree(path);
    hasSplits = seeksObjects(purpose) && tree.keepSplit(wanted);
    set = plainFolder(tree);
  } else if (onlyFile.empty()) {
    hasSplits |= keepListedSplit(tree, wanted, set);
  }
  if (hasSplits) logSplit(path, wanted);
  // By image, so that the same boxes give the same model in every format.
  std::ranges::stable_sort(set.entries, {},
                           [](const ImageEntry& entry) -> const std::string& { return entry.file.native(); });
  return set;
}

}  // namespace cascade
