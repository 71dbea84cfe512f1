#include "apps/detect_objects/picture_saver.hpp"

#include "apps/detect_objects/box_drawing.hpp"
#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

/// The first video keeps its pace, whatever share of its frames is taken. Stills come slowly enough to see.
double playingRate(const ImageSet& set) {
  constexpr double ofStills = 2;
  constexpr double usual = 25;
  const auto video = std::ranges::find(set.entries, FileKind::video,
                                       [](const ImageEntry& entry) { return kindOf(entry.file); });
  if (video == set.entries.end()) return ofStills;
  const double stated = openVideo(video->file)->rate();
  // Below one frame a second, containers and players lose count.
  return std::max(1.0, (stated > 0 ? stated : usual) / video->frameStep);
}

}  // namespace

std::string endingToSave(const ImageEntry& entry) {
  const bool lossy =
      kindOf(entry.file) == FileKind::video || lowerCase(entry.file.extension().string()).starts_with(".j");
  return lossy ? ".jpg" : ".png";
}

PictureSaver::PictureSaver(const ImageSet& set, PicturePlaces places, std::vector<std::string> labels,
                           OutputGuard& guard)
    : set_(set), guard_(guard), places_(std::move(places)), labels_(std::move(labels)) {
  const auto& [cropFolder, drawFolder, video] = places_;
  if (!video.empty()) video_.emplace(guard.open(video, outputs::drawnVideo), playingRate(set));
  if (cropFolder.empty() && drawFolder.empty()) return;
  names_ = OutputNames(set, {cropFolder, drawFolder});
  if (!cropFolder.empty() && !drawFolder.empty() && fs::equivalent(cropFolder, drawFolder))
    throw UsageError("--crops and --draw need a folder each");
}

void PictureSaver::write(const fs::path& file, const OutputKind& kind, const cv::Mat& image) const {
  fs::create_directories(file.parent_path());
  writeImage(guard_.openAmongMany(file, kind), image);
}

std::function<void()> PictureSaver::take(const Picture& picture, std::span<const Detection> detections) {
  for (size_t i = 0; !places_.cropFolder.empty() && i < detections.size(); ++i)
    write(places_.cropFolder / fmt::format("{}-{}.png", names_.stemOf(picture), i + 1), outputs::crop,
          picture.pixels(detections[i].box));
  if (places_.drawFolder.empty() && !video_) return {};
  const cv::Mat drawn = withBoxesDrawn(picture.pixels, detections, labels_);
  if (!places_.drawFolder.empty())
    write(places_.drawFolder / (names_.stemOf(picture) + endingToSave(set_.entries[picture.entry])),
          outputs::drawnPicture, drawn);
  if (!video_) return {};
  return [this, drawn] { video_->add(drawn); };
}

void PictureSaver::finish() {
  if (video_) video_->finish();
}

}  // namespace cascade
