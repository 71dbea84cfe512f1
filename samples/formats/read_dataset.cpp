#include "samples/formats/read_dataset.hpp"

#include <fmt/ranges.h>

#include <map>

#include "samples/dataset/video.hpp"
#include "samples/formats/export_folder.hpp"
#include "samples/formats/formats.hpp"
#include "samples/formats/image_list.hpp"
#include "samples/io/errors.hpp"
#include "samples/io/files.hpp"
#include "samples/io/image_file.hpp"
#include "samples/io/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// Darknet lists its images, and keeps their boxes in files beside them.
Dataset readListOfObjects(const fs::path& path, const ReadOptions& options) {
  Dataset list = readImageList(path, options);
  const auto labelled = std::ranges::find_if(list.entries, hasYoloLabels);
  if (labelled == list.entries.end() || labelled->annotated) return list;
  const FileTree tree(labelled->file.parent_path() / ".");
  Dataset set;
  addYoloLabels(std::move(list.entries), tree, set);
  return set;
}

Dataset readOneSet(const fs::path& path, const ReadOptions& options, Purpose purpose) {
  const std::string extension = lowerCase(path.extension().string());
  if (isFolder(path)) return readFolder(path, options, purpose);
  if (purpose == Purpose::pictures && !isThere(path) && kindOf(path) != FileKind::other)
    return {"image", {{path.string(), {}}}};
  if (!isFile(path)) return readImageList(path, options);  // a pipe, or the system's reason
  if (extension == ".vec") throw Error("{} is a .vec file, and images are needed here", path.string());
  if (kindOf(path) != FileKind::other)
    return {kindOf(path) == FileKind::video ? "video" : "image", {{path.string(), path}}};
  if (std::ranges::count(splitWords(".xml .json .yaml .yml"), extension) > 0 ||
      path.filename() == "obj.data") {
    return readFolder(path, options, purpose);
  }
  return seeksObjects(purpose) ? readListOfObjects(path, options) : readImageList(path, options);
}

void append(Dataset& all, ImageEntry entry, const ReadOptions& options) {
  if (entry.objects.size() > mostBoxesPerImage) {
    throw Error("{} has {} boxes; the limit is {}", entry.origin, entry.objects.size(), mostBoxesPerImage);
  }
  if (entry.annotated || options.streamVideos || kindOf(entry.file) != FileKind::video) {
    all.entries.push_back(std::move(entry));
  } else {
    std::ranges::move(readVideoFrames(entry, options.frameStep, all.findings),
                      std::back_inserter(all.entries));
  }
}

/// The labels to take must be there and, among several, must be named.
void checkClasses(const std::vector<Dataset>& sets, const std::vector<std::string>& classes,
                  bool mayLackLabels) {
  std::map<std::string, size_t> counts;
  for (const Dataset& set : sets) {
    for (const std::string& label : set.labels) counts.emplace(label, 0);
    for (const ImageEntry& entry : set.entries) {
      for (const Annotation& object : entry.objects) ++counts[object.label];
    }
  }
  counts.erase("");
  std::vector<std::string> listing;
  std::vector<std::string> inUse;
  for (const auto& [label, count] : counts) {
    listing.push_back(fmt::format("{} ({})", shortened(label), count));
    if (count > 0) inUse.push_back(lowerCase(label));
  }
  if (classes.empty() && inUse.size() > 1) {
    throw UsageError("the boxes have several labels: {}. Choose with --class", fmt::join(listing, ", "));
  }
  if (listing.empty() && mayLackLabels) return;
  for (const std::string& name : classes) {
    if (std::ranges::count(inUse, lowerCase(name)) > 0) continue;
    if (listing.empty()) throw UsageError("--class {} cannot be used: these images have no labels", name);
    throw UsageError("--class {} is not among the labels: {}", name, fmt::join(listing, ", "));
  }
}

void keepClasses(Dataset& set, const std::vector<std::string>& classes) {
  const auto isChosen = [&](const std::string& label) {
    return label.empty() || std::ranges::count(classes, lowerCase(label), lowerCase) > 0;
  };
  const auto hasChosen = [&](const ImageEntry& entry) {
    return std::ranges::any_of(entry.objects, isChosen, &Annotation::label);
  };
  // A set that knows none of the labels may call the object something else, so its boxes are still avoided.
  const bool knowsLabels =
      std::ranges::any_of(set.labels, isChosen) || std::ranges::any_of(set.entries, hasChosen);
  for (ImageEntry& entry : set.entries) {
    if (knowsLabels)
      std::erase_if(entry.objects, [&](const Annotation& object) { return !isChosen(object.label); });
    for (Annotation& object : entry.objects) object.ignored |= !knowsLabels;
  }
}

}  // namespace

Dataset readDatasets(const std::vector<fs::path>& paths, const ReadOptions& options, Purpose purpose) {
  std::vector<Dataset> sets(paths.size());
  std::ranges::transform(paths, sets.begin(),
                         [&](const fs::path& path) { return readOneSet(path, options, purpose); });
  // The --class of a training run may be meant for its positives alone, or for what it validates on.
  if (seeksObjects(purpose) && options.classCheck != ClassCheck::never)
    checkClasses(sets, options.classes,
                 purpose == Purpose::truth || options.classCheck == ClassCheck::ifLabelled);
  Dataset all;
  for (size_t i = 0; i < sets.size(); ++i) {
    if (!options.classes.empty()) keepClasses(sets[i], options.classes);
    all.form += fmt::format("{}{} ({})", i == 0 ? "" : ", ", paths[i].string(), sets[i].form);
    std::ranges::move(sets[i].findings, std::back_inserter(all.findings));
    std::ranges::move(sets[i].annotationFiles, std::back_inserter(all.annotationFiles));
    for (ImageEntry& entry : sets[i].entries) append(all, std::move(entry), options);
  }
  return all;
}

}  // namespace cascade
