#pragma once

#include "apps/common/output_names.hpp"
#include "apps/detect_objects/detection_output.hpp"
#include "samples/io/video_file.hpp"

namespace cascade {

/// Where pictures of the detections go. Any may be empty, for none.
struct PicturePlaces {
  std::filesystem::path cropFolder, drawFolder, video;
};

/// Saves crops and drawn pictures, named after their images, and a video of all the drawn pictures.
class PictureSaver final : public DetectionOutput {
 public:
  /// Creates the folders, and refuses one that holds an input.
  PictureSaver(const ImageSet& set, PicturePlaces places, std::vector<std::string> labels,
               OutputGuard& guard);

  std::function<void()> take(const Picture& picture, std::span<const Detection> detections) override;
  void finish() override;

 private:
  void write(const std::filesystem::path& file, const OutputKind& kind, const cv::Mat& image) const;

  const ImageSet& set_;
  const OutputGuard& guard_;
  PicturePlaces places_;
  std::vector<std::string> labels_;
  OutputNames names_;
  std::optional<VideoOutput> video_;
};

/// .jpg for what was compressed with loss anyway, and otherwise .png.
std::string endingToSave(const ImageEntry& entry);

}  // namespace cascade
