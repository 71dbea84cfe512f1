#include "samples/io/video_module.hpp"

#include <opencv2/core/utility.hpp>
#include <opencv2/videoio.hpp>

namespace cascade {
namespace {

/// The clockwise quarter turns that bring a phone's video upright.
int quarterTurnsOf(const cv::VideoCapture& video) {
  const int turns = cvRound(video.get(cv::CAP_PROP_ORIENTATION_META) / 90);
  // OpenCV 4.6 alone counts the other way.
  return (cv::getVersionMajor() == 4 && cv::getVersionMinor() == 6 ? -turns : turns) & 3;
}

class FfmpegDecoder final : public VideoDecoder {
 public:
  explicit FfmpegDecoder(const char* path) : video_(path, cv::CAP_FFMPEG), turns_(quarterTurnsOf(video_)) {
    // Whether OpenCV turns frames by itself differs between its releases.
    video_.set(cv::CAP_PROP_ORIENTATION_AUTO, 0);
  }

  int64_t statedLength() const override {
    // For some streams OpenCV takes the ticks of their clock for frames.
    constexpr double highestRate = 1000;
    return video_.get(cv::CAP_PROP_FPS) >= highestRate
               ? 0
               : static_cast<int64_t>(video_.get(cv::CAP_PROP_FRAME_COUNT));
  }
  bool advance() override { return video_.grab(); }
  cv::Mat frame() override {
    cv::Mat pixels;
    if (!video_.retrieve(pixels) || turns_ == 0) return pixels;
    cv::Mat upright;
    cv::rotate(pixels, upright, cv::ROTATE_90_CLOCKWISE + turns_ - 1);
    return upright;
  }

 private:
  cv::VideoCapture video_;
  int turns_;
};

}  // namespace

void cascadeOpenVideo(const char* path, std::unique_ptr<VideoDecoder>& decoder) {
  decoder = std::make_unique<FfmpegDecoder>(path);
}

}  // namespace cascade
