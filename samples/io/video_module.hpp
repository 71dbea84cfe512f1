#pragma once

// OpenCV's videoio brings hundreds of megabytes of libraries, so it lives in a module that is loaded only
// when a video is read or written.

#include <cstdint>
#include <memory>
#include <opencv2/core/mat.hpp>

namespace cascade {

class VideoDecoder {
 public:
  virtual ~VideoDecoder() = default;

  /// By the container, often roughly; 0 or less if unknown.
  virtual int64_t statedLength() const = 0;
  /// Frames a second; 0 if unknown.
  virtual double rate() const = 0;
  /// Moves to the next frame. False at the end.
  virtual bool advance() = 0;
  /// In BGR, and upright. Empty if it is damaged.
  virtual cv::Mat frame() = 0;
};

/// Its file is whole once it is destroyed.
class VideoEncoder {
 public:
  virtual ~VideoEncoder() = default;

  /// In BGR, and of the video's size. OpenCV does not tell if this fails.
  virtual void add(const cv::Mat& frame) = 0;
};

extern "C" void cascadeOpenVideo(const char* path, std::unique_ptr<VideoDecoder>& decoder);
/// `codec` is four letters. Leaves `encoder` empty if the file or the codec cannot be opened.
extern "C" void cascadeCreateVideo(const char* path, const char* codec, double rate, cv::Size size,
                                   std::unique_ptr<VideoEncoder>& encoder);

}  // namespace cascade
