#include "samples/formats/read_dataset.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "samples/dataset/video.hpp"
#include "samples/formats/export_reader.hpp"
#include "samples/io/fingerprint.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

ImageSetParts readPath(const fs::path& path, const ReadSettings& options, Purpose purpose) {
  if (isFolder(path)) return readFolder(path, options, purpose);
  const FileKind kind = kindOf(path);
  if (purpose == Purpose::pictures && !isThere(path) && kind != FileKind::other)
    return {{"image", {{path.string(), {}}}}};
  if (!isFile(path)) return {readImageList(path, options)};  // a pipe, or the system's reason
  if (hasExtension(path, ".vec")) throw Error("{} is a .vec file, and images are needed here", path.string());
  if (kind != FileKind::other)
    return {{kind == FileKind::video ? "video" : "image", {{path.string(), path}}}};
  if (ImageSetParts parts = readAnnotationFile(path, options, purpose); !parts.empty()) return parts;
  ImageSet list = readImageList(path, options);
  const auto isMissing = [](const ImageEntry& entry) { return entry.file.empty() && !entry.annotated; };
  if (seeksObjects(purpose) && options.imageRoot.empty() && std::ranges::all_of(list.entries, isMissing)) {
    // Darknet's paths start at its own folder, as in data/obj/a.jpg.
    ReadSettings rerooted = options;
    rerooted.imageRoot = path.parent_path() / ".";
    list = readImageList(path, rerooted);
  }
  const bool mayHaveLabels = seeksObjects(purpose) && !list.entries.front().annotated;
  ImageSetParts labelled = mayHaveLabels ? readLabelsOfList(list, options) : ImageSetParts();
  return labelled.empty() ? ImageSetParts{list} : labelled;
}

void append(ImageSet& all, ImageEntry entry, const ReadSettings& options) {
  if (entry.objects.size() > mostBoxesPerImage) {
    throw Error("{} has {} boxes; the limit is {}", entry.origin, entry.objects.size(), mostBoxesPerImage);
  }
  entry.bitDepth = options.bitDepth;
  entry.frameStep = options.frameStep;
  if (entry.annotated || options.streamVideos || kindOf(entry.file) != FileKind::video) {
    all.entries.push_back(std::move(entry));
  } else {
    std::ranges::move(readVideoFrames(entry, all.findings), std::back_inserter(all.entries));
  }
}

/// The labels to take must be there. Among several they must be named, unless the reader takes all.
void requireClasses(const std::vector<ImageSet>& sets, const std::vector<std::string>& classes,
                    bool mayLackLabels, bool takesSeveral) {
  std::map<std::string, size_t> counts;
  for (const ImageSet& set : sets) {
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
    if (count > 0 && std::ranges::count(inUse, lowerCase(label)) == 0) inUse.push_back(lowerCase(label));
  }
  if (classes.empty() && inUse.size() > 1 && !takesSeveral) {
    throw UsageError("the boxes have several labels: {}. Choose with `classes`", fmt::join(listing, ", "));
  }
  if (listing.empty() && mayLackLabels) return;
  for (const std::string& name : classes) {
    if (std::ranges::count(inUse, lowerCase(name)) > 0) continue;
    if (listing.empty()) throw UsageError("`classes` {} cannot be used: these images have no labels", name);
    throw UsageError("`classes` {} is not among the labels: {}", name, fmt::join(listing, ", "));
  }
}

void keepClasses(ImageSet& set, const std::vector<std::string>& classes) {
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

/// Other detectors' results are read by the truth's labels, chosen or not.
void addLabels(const ImageSet& set, ImageSet& all) {
  std::set<std::string> labels(set.labels.begin(), set.labels.end());
  for (const ImageEntry& entry : set.entries) {
    for (const Annotation& object : entry.objects) labels.insert(object.label);
  }
  labels.erase("");
  std::ranges::copy(labels, std::back_inserter(all.labels));
  std::ranges::copy(set.categoryIds, std::back_inserter(all.categoryIds));
  std::ranges::copy(set.classNumbers, std::back_inserter(all.classNumbers));
}

/// The hash in place of a file makes copies of one picture known as such.
ImageEntry entryOf(const Dataset::Picture& picture, size_t number, const ReadOptions& options) {
  const auto grey = std::make_shared<cv::Mat>(asGrey(picture.pixels));
  const uint64_t hash = hashBytes(std::as_bytes(std::span(grey->data, grey->total())), grey->cols);
  ImageEntry entry{.origin = fmt::format("picture {}", number),
                   .file = fmt::format("{}{:016x}", memoryPrefix, hash),
                   .annotated = picture.boxes.has_value(),
                   .frame = {grey, asView(*grey)},
                   .given = picture.pixels};
  const std::string label = options.classes.size() == 1 ? options.classes[0] : "";
  for (const cv::Rect& box : picture.boxes.value_or(std::vector<cv::Rect>())) {
    const size_t i = entry.objects.size();
    entry.objects.push_back({box, fmt::format("{}, box {}", entry.origin, i),
                             i < picture.labels.size() ? picture.labels[i] : label});
  }
  return entry;
}

}  // namespace

ImageSet readDataset(const Dataset& data, Purpose purpose, const ReadRules& rules) {
  const ReadSettings options{data.reading, rules, data.part};
  std::vector<ImageSet> sets;
  std::vector<std::string> forms;
  for (const fs::path& path : data.paths) {
    std::vector<std::string> formats;
    for (ImageSet& part : readPath(path, options, purpose))
      formats.push_back(sets.emplace_back(std::move(part)).form);
    forms.push_back(fmt::format("{} ({})", path.string(), fmt::join(formats, ", ")));
    // A plain list or a single picture never meets the code that chooses a split.
    const auto hasSplit = [](const ImageEntry& entry) { return entry.splits.any(); };
    const auto isSplit = [&](const ImageSet& set) { return std::ranges::any_of(set.entries, hasSplit); };
    if (data.part && std::none_of(sets.end() - std::ssize(formats), sets.end(), isSplit))
      throw UsageError("{} has no train and test splits", path.string());
  }
  if (!data.pictures.empty()) {
    forms.emplace_back("the pictures in memory");
    ImageSet& set = sets.emplace_back();
    for (const Dataset::Picture& picture : data.pictures)
      set.entries.push_back(entryOf(picture, set.entries.size(), options));
  }
  // The classes of a training run may be meant for its positives alone, or for what it validates on.
  if (seeksObjects(purpose) && options.classRule != ClassRule::never)
    requireClasses(sets, options.classes,
                   purpose == Purpose::truth || options.classRule == ClassRule::ifLabelled,
                   options.takesSeveralClasses);
  ImageSet all{fmt::to_string(fmt::join(forms, ", ")), {}};
  for (ImageSet& set : sets) {
    if (purpose == Purpose::truth) addLabels(set, all);
    if (!options.classes.empty()) keepClasses(set, options.classes);
    std::ranges::move(set.findings, std::back_inserter(all.findings));
    std::ranges::move(set.annotationFiles, std::back_inserter(all.annotationFiles));
    for (ImageEntry& entry : set.entries) append(all, std::move(entry), options);
  }
  return all;
}

}  // namespace cascade
