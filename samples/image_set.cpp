#include "samples/image_set.hpp"

#include <fmt/ranges.h>

#include <map>

#include "features/opencv_view.hpp"
#include "samples/annotations/export_folder.hpp"
#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/image_file.hpp"
#include "samples/image_list.hpp"
#include "samples/text.hpp"
#include "samples/video.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

ImageSet readOneSet(const fs::path& path, const ReadOptions& options) {
  const std::string extension = lowerCase(path.extension().string());
  if (isFolder(path)) return readFolder(path, options);
  if (!isFile(path)) return readImageList(path, options);  // a pipe, or the system's reason
  if (extension == ".vec") throw Error("{} is a .vec file, and images are needed here", path.string());
  if (kindOf(path) != FileKind::other)
    return {kindOf(path) == FileKind::video ? "video" : "image", {{path.string(), path}}};
  if (extension == ".xml" || extension == ".json" || extension == ".yaml" || extension == ".yml")
    return readFolder(path, options);
  return readImageList(path, options);
}

void append(ImageSet& all, ImageEntry entry, int frameStep) {
  if (entry.objects.size() > mostBoxesPerImage) {
    throw Error("{} has {} boxes; the limit is {}", entry.origin, entry.objects.size(), mostBoxesPerImage);
  }
  if (entry.annotated || kindOf(entry.file) != FileKind::video) {
    all.entries.push_back(std::move(entry));
  } else {
    std::ranges::move(readVideoFrames(entry, frameStep, all.findings), std::back_inserter(all.entries));
  }
}

void chooseClasses(ImageSet& set, const std::vector<std::string>& classes, Purpose purpose) {
  std::map<std::string, size_t> counts;
  for (const ImageEntry& entry : set.entries) {
    for (const Annotation& object : entry.objects) {
      if (!object.label.empty()) ++counts[object.label];
    }
  }
  const size_t labelsInUse = counts.size();
  for (const std::string& label : set.labels) counts.emplace(label, 0);
  const auto listing = [&] {
    std::vector<std::string> items;
    items.reserve(counts.size());
    for (const auto& [label, count] : counts)
      items.push_back(fmt::format("{} ({})", shortened(label), count));
    return fmt::format("{}", fmt::join(items, ", "));
  };
  if (classes.empty()) {
    if (labelsInUse > 1 && purpose == Purpose::objects)
      throw UsageError("the boxes have several labels: {}. Choose with --class", listing());
    return;
  }
  const auto isChosen = [&](const std::string& label) {
    return std::ranges::count(classes, lowerCase(label), lowerCase) > 0;
  };
  for (const std::string& name : classes) {
    const bool known = std::ranges::any_of(
        counts, [&](const auto& item) { return lowerCase(item.first) == lowerCase(name); });
    if (known || purpose != Purpose::objects) continue;
    throw UsageError("--class {} is not among the labels: {}", name,
                     counts.empty() ? "these images have none" : listing());
  }
  for (ImageEntry& entry : set.entries) {
    std::erase_if(entry.objects,
                  [&](const Annotation& object) { return !object.label.empty() && !isChosen(object.label); });
  }
}

}  // namespace

ImageSet readImageSets(const std::vector<fs::path>& paths, const ReadOptions& options, Purpose purpose) {
  ImageSet all;
  for (const fs::path& path : paths) {
    ImageSet set = readOneSet(path, options);
    all.form += fmt::format("{}{} ({})", all.form.empty() ? "" : ", ", path.string(), set.form);
    std::ranges::move(set.labels, std::back_inserter(all.labels));
    std::ranges::move(set.findings, std::back_inserter(all.findings));
    for (ImageEntry& entry : set.entries) append(all, std::move(entry), options.frameStep);
  }
  chooseClasses(all, options.classes, purpose);
  return all;
}

cv::Mat decodeEntry(const ImageEntry& entry, Findings& findings) {
  cv::Mat image = entry.frame.owner ? asMat(entry.frame.view) : decodeGrey(entry.file);
  if (image.empty()) {
    findings.push_back({Flaw::unreadable, fmt::format("{} ({})", entry.origin, whyUnreadable(entry.file))});
    return image;
  }
  if (const Size stated = entry.statedSize; stated.area() > 0 && stated != asView(image).size) {
    const bool turned = stated == Size{image.rows, image.cols};
    throw Error("{}: the annotation is for {}x{}, but {} is {}x{}. {}", entry.origin, stated.width,
                stated.height, entry.file.string(), image.cols, image.rows,
                turned ? "The labelling tool probably ignored its EXIF rotation: remove that tag"
                       : "Was it resized after labelling?");
  }
  if (!entry.frame.owner && isCutShort(entry.file)) findings.push_back({Flaw::cutShort, entry.origin});
  return image;
}

}  // namespace cascade
