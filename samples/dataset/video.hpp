#pragma once

#include "samples/dataset/image_set.hpp"
#include "samples/io/video_module.hpp"

namespace cascade {

/// Every `step`-th frame of a video, from the first.
class VideoReader {
 public:
  explicit VideoReader(const ImageEntry& video);

  /// In BGR. Empty at the end, with a finding if that came too early.
  cv::Mat next(Findings& findings);
  /// Of the frame that `next` gave, from 0.
  int64_t number() const { return number_; }

 private:
  std::string origin_;
  int step_;
  std::unique_ptr<VideoDecoder> decoder_;
  int64_t number_ = -1;
};

/// Those frames in grey. A video cannot be read at random, so they are kept in a nameless temporary file,
/// which the system pages in and out.
std::vector<ImageEntry> readVideoFrames(const ImageEntry& video, Findings& findings);

}  // namespace cascade
