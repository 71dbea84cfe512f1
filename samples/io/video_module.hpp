#pragma once

// OpenCV's videoio brings hundreds of megabytes of libraries, so it lives in a module that is loaded only
// when a video is read.

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>

namespace cascade {

class VideoDecoder {
 public:
  virtual ~VideoDecoder() = default;

  /// By the container, often roughly; 0 or less if unknown.
  virtual int64_t statedLength() const = 0;
  /// Moves to the next frame. False at the end.
  virtual bool advance() = 0;
  /// In BGR, and upright. Empty if it is damaged.
  virtual cv::Mat frame() = 0;
};

extern "C" void cascadeOpenVideo(const char* path, std::unique_ptr<VideoDecoder>& decoder);

}  // namespace cascade
