#include "samples/io/video_module.hpp"

#include <opencv2/videoio.hpp>

namespace cascade {
namespace {

class FfmpegDecoder final : public VideoDecoder {
 public:
  explicit FfmpegDecoder(const char* path) : video_(path, cv::CAP_FFMPEG) {}

  int64_t statedLength() const override { return static_cast<int64_t>(video_.get(cv::CAP_PROP_FRAME_COUNT)); }
  bool advance() override { return video_.grab(); }
  cv::Mat frame() override {
    cv::Mat pixels;
    video_.retrieve(pixels);
    return pixels;
  }

 private:
  cv::VideoCapture video_;
};

}  // namespace

void cascadeOpenVideo(const char* path, std::unique_ptr<VideoDecoder>& decoder) {
  decoder = std::make_unique<FfmpegDecoder>(path);
}

}  // namespace cascade
