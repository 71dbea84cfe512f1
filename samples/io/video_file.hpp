#pragma once

#include "samples/io/output_guard.hpp"
#include "samples/io/video_module.hpp"

namespace cascade {

/// One that cannot be read has no frames.
std::unique_ptr<VideoDecoder> openVideo(const std::filesystem::path& file);

/// Encodes frames into a hidden file beside the output, which gets them only at the end.
class VideoOutput {
 public:
  /// Throws unless the file's ending is that of a container which it can write.
  VideoOutput(OutputFile file, double rate);
  VideoOutput(const VideoOutput&) = delete;
  VideoOutput& operator=(const VideoOutput&) = delete;
  ~VideoOutput();

  /// In BGR. The first frame sets the size, and later ones of another size are fitted into that.
  void add(const cv::Mat& frame);
  /// Writes nothing if there was no frame.
  void finish();

 private:
  void start(cv::Size size);

  OutputFile file_;
  std::filesystem::path scratch_;
  double rate_;
  cv::Size size_;
  int64_t frames_ = 0;
  std::unique_ptr<VideoEncoder> encoder_;
};

}  // namespace cascade
