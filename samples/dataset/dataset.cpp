#include "samples/dataset/dataset.hpp"

#include <map>

#include "features/opencv_view.hpp"
#include "samples/io/errors.hpp"
#include "samples/io/files.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

namespace fs = std::filesystem;

PictureKey pictureKeyOf(const ImageEntry& entry) {
  return {fs::weakly_canonical(entry.file), entry.frame.owner ? entry.origin : ""};
}

Dataset withBoxesJoined(Dataset set) {
  std::vector<ImageEntry> entries;
  std::map<PictureKey, size_t> places;
  for (ImageEntry& entry : set.entries) {
    if (entry.annotated && isFile(entry.file)) {
      const auto [place, isNew] = places.try_emplace(pictureKeyOf(entry), entries.size());
      if (!isNew) {
        std::ranges::move(entry.objects, std::back_inserter(entries[place->second].objects));
        continue;
      }
    }
    entries.push_back(std::move(entry));
  }
  set.entries = std::move(entries);
  return set;
}

std::vector<fs::path> filesOf(const Dataset& set) {
  std::vector<fs::path> files = set.annotationFiles;
  std::ranges::transform(set.entries, std::back_inserter(files), &ImageEntry::file);
  return files;
}

cv::Mat decodeEntry(const ImageEntry& entry, Findings& findings, Channels channels) {
  const auto decodeFile = std::array{decodeGrey, decodeAsStored, decodeUnchanged}[static_cast<int>(channels)];
  cv::Mat image = entry.frame.owner ? asMat(entry.frame.view) : decodeFile(entry.file);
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
