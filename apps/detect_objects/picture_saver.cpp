#include "apps/detect_objects/picture_saver.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

cv::Mat marked(const cv::Mat& pixels, std::span<const Detection> detections) {
  cv::Mat colour;
  pixels.channels() == 1 ? cv::cvtColor(pixels, colour, cv::COLOR_GRAY2BGR) : pixels.copyTo(colour);
  const int thickness = std::max(1, std::min(colour.cols, colour.rows) / 300);
  for (const Detection& found : detections) cv::rectangle(colour, found.box, {0, 255, 0}, thickness);
  return colour;
}

}  // namespace

PictureSaver::PictureSaver(const ImageSet& set, fs::path cropFolder, fs::path drawFolder,
                           const OutputGuard& guard)
    : set_(set), guard_(guard), cropFolder_(std::move(cropFolder)), drawFolder_(std::move(drawFolder)) {
  if (cropFolder_.empty() && drawFolder_.empty()) return;
  names_ = OutputNames(set, {cropFolder_, drawFolder_});
  if (!cropFolder_.empty() && !drawFolder_.empty() && fs::equivalent(cropFolder_, drawFolder_))
    throw UsageError("--crops and --draw need a folder each");
}

void PictureSaver::write(const fs::path& file, const OutputKind& kind, const cv::Mat& image) const {
  fs::create_directories(file.parent_path());
  writeImage(guard_.openAmongMany(file, kind), image);
}

void PictureSaver::save(const Picture& picture, std::span<const Detection> detections) const {
  for (size_t i = 0; !cropFolder_.empty() && i < detections.size(); ++i)
    write(cropFolder_ / fmt::format("{}-{}.png", names_.stemOf(picture), i + 1), outputs::crop,
          picture.pixels(detections[i].box));
  if (drawFolder_.empty()) return;
  const bool lossy =
      picture.frame || lowerCase(set_.entries[picture.entry].file.extension().string()).starts_with(".j");
  write(drawFolder_ / (names_.stemOf(picture) + (lossy ? ".jpg" : ".png")), outputs::drawnPicture,
        marked(picture.pixels, detections));
}

}  // namespace cascade
