#include "samples/io/video_file.hpp"

#include <fstream>
#include <opencv2/imgproc.hpp>

#include "features/base/geometry.hpp"
#include "features/base/text.hpp"
#include "samples/io/modules.hpp"

namespace cascade {
namespace {

/// At the top left of a black picture of that size, and shrunk if it is too large for that.
cv::Mat fittedInto(const cv::Mat& frame, cv::Size size) {
  if (frame.size() == size) return frame;
  const double scale = std::min({1.0, 1.0 * size.width / frame.cols, 1.0 * size.height / frame.rows});
  const cv::Size inner(std::max(1, cvRound(frame.cols * scale)), std::max(1, cvRound(frame.rows * scale)));
  cv::Mat whole = cv::Mat::zeros(size, frame.type());
  cv::resize(frame, whole({{}, inner}), inner, 0, 0, cv::INTER_AREA);
  return whole;
}

}  // namespace

std::unique_ptr<VideoDecoder> openVideo(const std::filesystem::path& file) {
  static const auto open = functionOfModule<decltype(cascadeOpenVideo)>("video", "cascadeOpenVideo");
  std::unique_ptr<VideoDecoder> decoder;
  // An absolute path, so that no name is taken for an address.
  open(std::filesystem::absolute(file).c_str(), decoder);
  return decoder;
}

VideoOutput::VideoOutput(OutputFile file, double rate) : file_(std::move(file)), rate_(rate) {
  const std::filesystem::path& path = file_.path();
  if (!hasExtension(path, ".mp4 .mov .avi"))
    throw UsageError("a video is written as .mp4, .mov or .avi, and {} is none of them", path.string());
  file_.requireReplaceable();
  scratch_ = std::filesystem::absolute(path).replace_filename(
      fmt::format(".{}.tmp{}", path.stem().string(), lowerCase(path.extension().string())));
}

VideoOutput::~VideoOutput() {
  encoder_.reset();
  std::remove(scratch_.c_str());
}

void VideoOutput::start(cv::Size size) {
  static const auto create = functionOfModule<decltype(cascadeCreateVideo)>("video", "cascadeCreateVideo");
  // The codecs keep colour at half the resolution, and OpenCV would cut an odd row off.
  size_ = {roundUp(size.width, 2), roundUp(size.height, 2)};
  // Browsers play H.264, but not every FFmpeg can write it.
  for (const char* codec : {scratch_.extension() == ".avi" ? "MJPG" : "avc1", "mp4v"}) {
    if (!encoder_) create(scratch_.c_str(), codec, rate_, size_, encoder_);
  }
  if (!encoder_)
    throw Error("cannot encode {} at {}x{}; try an .avi", file_.path().string(), size_.width, size_.height);
}

void VideoOutput::add(const cv::Mat& frame) {
  if (frames_++ == 0) start(frame.size());
  encoder_->add(fittedInto(frame, size_));
}

void VideoOutput::finish() {
  if (frames_ == 0) return;
  encoder_.reset();
  // The containers get their count of frames last, so it shows whether all was written.
  if (openVideo(scratch_)->statedLength() != frames_)
    throw Error("cannot write all {} frames of {}. Is the disk full?", frames_, file_.path().string());
  std::ifstream encoded(scratch_, std::ios::binary);
  encoded.exceptions(std::ios::badbit);
  std::string piece(1 << 20, 0);
  file_.write([&] {
    encoded.read(piece.data(), std::ssize(piece));
    return std::string_view(piece).substr(0, encoded.gcount());
  });
}

}  // namespace cascade
