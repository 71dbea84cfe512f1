#include "apps/detect_objects/picture_saver.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

#include "features/opencv_view.hpp"
#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/image_file.hpp"
#include "samples/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// A file's name has at most 255 bytes. The cut falls between two characters of UTF-8.
std::string withRoomForSuffixes(const std::string& stem) {
  size_t length = std::min<size_t>(stem.size(), 220);
  while (length > 1 && (stem[length] & 0xC0) == 0x80) --length;
  return stem.substr(0, length);
}

/// Later images of a name get ~2, ~3 and so on. Letter case does not count, as on some disks.
std::vector<std::string> distinctStems(const ImageSet& set) {
  std::set<std::string> taken;
  std::map<std::string, int> uses;
  std::vector<std::string> stems;
  for (const ImageEntry& entry : set.entries) {
    const std::string stem = withRoomForSuffixes(entry.file.stem().string());
    std::string name = stem;
    while (!taken.insert(lowerCase(name)).second)
      name = fmt::format("{}~{}", stem, ++uses[lowerCase(stem)] + 1);
    stems.push_back(name);
  }
  return stems;
}

void requireNoInputsIn(const fs::path& folder, const ImageSet& set) {
  if (!isFolder(folder)) return;
  const fs::path top = fs::canonical(folder);
  for (const ImageEntry& entry : set.entries) {
    if (!isFile(entry.file)) continue;
    const fs::path parent = fs::canonical(entry.file).parent_path();
    if (parent == top || (parent.parent_path() == top && parent.extension() == ".frames"))
      throw UsageError("{} holds the input {}; save to another folder", folder.string(), entry.file.string());
  }
}

cv::Mat marked(const cv::Mat& pixels, std::span<const Detection> detections) {
  cv::Mat colour;
  pixels.channels() == 1 ? cv::cvtColor(pixels, colour, cv::COLOR_GRAY2BGR) : pixels.copyTo(colour);
  const int thickness = std::max(1, std::min(colour.cols, colour.rows) / 300);
  for (const Detection& found : detections)
    cv::rectangle(colour, asCvRect(found.box), {0, 255, 0}, thickness);
  return colour;
}

void writeInto(const fs::path& folder, const std::string& name, const cv::Mat& image) {
  fs::create_directories((folder / name).parent_path());
  writeImage(folder / name, image);
}

}  // namespace

PictureSaver::PictureSaver(const ImageSet& set, fs::path cropFolder, fs::path drawFolder)
    : set_(set), cropFolder_(std::move(cropFolder)), drawFolder_(std::move(drawFolder)) {
  if (cropFolder_.empty() && drawFolder_.empty()) return;
  for (const fs::path& folder : {cropFolder_, drawFolder_}) {
    if (folder.empty()) continue;
    requireNoInputsIn(folder, set);
    makeWritableFolder(folder);
    if (!fs::is_empty(folder))
      spdlog::warn("{} is not empty: files of the same names are replaced, and the others stay",
                   folder.string());
  }
  if (!cropFolder_.empty() && !drawFolder_.empty() && fs::equivalent(cropFolder_, drawFolder_))
    throw UsageError("--crops and --draw need a folder each");
  stems_ = distinctStems(set);
}

std::string PictureSaver::stemOf(const Picture& picture) const {
  const std::string& stem = stems_[picture.entry];
  return picture.frame ? fmt::format("{}.frames/{:06}", stem, *picture.frame) : stem;
}

void PictureSaver::save(const Picture& picture, std::span<const Detection> detections) const {
  for (size_t i = 0; !cropFolder_.empty() && i < detections.size(); ++i)
    writeInto(cropFolder_, fmt::format("{}-{}.png", stemOf(picture), i + 1),
              picture.pixels(asCvRect(detections[i].box)));
  if (drawFolder_.empty()) return;
  const bool lossy =
      picture.frame || lowerCase(set_.entries[picture.entry].file.extension().string()).starts_with(".j");
  writeInto(drawFolder_, stemOf(picture) + (lossy ? ".jpg" : ".png"), marked(picture.pixels, detections));
}

}  // namespace cascade
