#include "samples/dataset/image_set.hpp"

#include <map>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

bool holdsBoxes(cv::Size size, const ImageEntry& entry) {
  constexpr double slack = 2;
  return std::ranges::all_of(entry.objects, [&](const Annotation& object) {
    return object.relative ||
           (object.box.br().x <= size.width + slack && object.box.br().y <= size.height + slack);
  });
}

/// Some tools show a photo upright and state its size before the turn. Others ignore the turn altogether.
void requireStatedSize(const ImageEntry& entry, cv::Size decoded) {
  const cv::Size stated(entry.statedSize.width, entry.statedSize.height);
  if (stated.empty() || stated == decoded) return;
  const bool turned = stated == cv::Size(decoded.height, decoded.width) && !entry.frame.owner &&
                      sizeBeforeTurning(entry.file) == stated;
  const bool fitsUpright = holdsBoxes(decoded, entry);
  const bool fitsStated = holdsBoxes(stated, entry);
  if (turned && (entry.objects.empty() ||
                 (entry.shownUpright ? fitsUpright || !fitsStated : fitsUpright && !fitsStated)))
    return;
  throw Error("{}: the annotation is for {}x{}, but {} is {}x{}{}", entry.origin, stated.width, stated.height,
              entry.file.string(), decoded.width, decoded.height,
              turned ? " once its EXIF tag has turned it. If the labelling tool showed it upright, swap the "
                       "width and the height in the annotation. If the tool showed it on its side, label it "
                       "again in one that turns photos"
                     : ". Was it resized or turned after labelling?");
}

cv::Mat decodeFile(const ImageEntry& entry, Channels channels) {
  if (channels == Channels::unchanged) return decodeUnchanged(entry.file);
  return (channels == Channels::grey ? decodeGrey : decodeAsStored)(entry.file, entry.bitDepth);
}

}  // namespace

PictureKey pictureKeyOf(const ImageEntry& entry) {
  return {fs::weakly_canonical(entry.file), entry.frame.owner && entry.given.empty() ? entry.origin : ""};
}

ImageSet withBoxesJoined(ImageSet set) {
  std::vector<ImageEntry> entries;
  std::map<PictureKey, size_t> places;
  for (ImageEntry& entry : set.entries) {
    if (entry.annotated && (isFile(entry.file) || !entry.given.empty())) {
      const auto [place, isNew] = places.try_emplace(pictureKeyOf(entry), entries.size());
      // In memory, the same pixels with the same boxes are copies, which count each, as copied files do.
      const auto isCopy = [&](const ImageEntry& first) {
        return !entry.given.empty() &&
               std::ranges::equal(entry.objects, first.objects, {}, &Annotation::box, &Annotation::box);
      };
      if (!isNew && !isCopy(entries[place->second])) {
        std::ranges::move(entry.objects, std::back_inserter(entries[place->second].objects));
        continue;
      }
    }
    entries.push_back(std::move(entry));
  }
  set.entries = std::move(entries);
  return set;
}

std::vector<fs::path> filesOf(const ImageSet& set) {
  std::vector<fs::path> files = set.annotationFiles;
  std::ranges::transform(set.entries, std::back_inserter(files), &ImageEntry::file);
  return files;
}

cv::Mat decodeEntry(const ImageEntry& entry, Findings& findings, Channels channels) {
  if (!entry.given.empty() && channels != Channels::grey) return entry.given;
  cv::Mat image = entry.frame.owner ? asMat(entry.frame.view) : decodeFile(entry, channels);
  if (image.empty()) {
    findings.push_back({Flaw::unreadable, fmt::format("{} ({})", entry.origin, whyUnreadable(entry.file))});
    return image;
  }
  requireStatedSize(entry, image.size());
  if (!entry.frame.owner && isCutShort(entry.file)) findings.push_back({Flaw::cutShort, entry.origin});
  return image;
}

}  // namespace cascade
