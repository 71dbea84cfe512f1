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
    return rate() > 0 ? static_cast<int64_t>(video_.get(cv::CAP_PROP_FRAME_COUNT)) : 0;
  }
  double rate() const override {
    // For some streams OpenCV takes the ticks of their clock for frames.
    constexpr double highestRate = 1000;
    const double stated = video_.get(cv::CAP_PROP_FPS);
    return stated > 0 && stated < highestRate ? stated : 0;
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

struct FfmpegEncoder final : VideoEncoder {
  void add(const cv::Mat& frame) override { video.write(frame); }

  cv::VideoWriter video;
};

}  // namespace

void cascadeOpenVideo(const char* path, std::unique_ptr<VideoDecoder>& decoder) {
  decoder = std::make_unique<FfmpegDecoder>(path);
}

void cascadeCreateVideo(const char* path, const char* codec, double rate, cv::Size size,
                        std::unique_ptr<VideoEncoder>& encoder) {
  auto made = std::make_unique<FfmpegEncoder>();
  const int code = cv::VideoWriter::fourcc(codec[0], codec[1], codec[2], codec[3]);
  if (made->video.open(path, cv::CAP_FFMPEG, code, rate, size)) encoder = std::move(made);
}

}  // namespace cascade
