#include "apps/cascade_bench/detection_bench.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/common/program.hpp"
#include "features/opencv_view.hpp"
#include "samples/image_file.hpp"
#include "samples/video.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/detection/opencv_detector.hpp"
#include "trainer/timings.hpp"

namespace cascade {
namespace {

cv::Mat fullHdFrame(const std::string& picture) {
  Findings findings;
  const ImageEntry entry{picture, picture};
  const cv::Mat first = kindOf(picture) == FileKind::video ? VideoReader(entry, 1).next(findings)
                                                           : decodeEntry(entry, findings, Channels::asStored);
  if (first.empty()) failWith("there is no frame", findings);
  cv::Mat frame;
  cv::resize(asGrey(first), frame, {1920, 1080});
  return frame;
}

/// Ascending, from two seconds of runs or at least 11, after one that is not timed.
std::vector<double> millisecondsOf(const std::function<void()>& work) {
  work();
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 11 || all.elapsed() < Seconds(2);) {
    const Stopwatch one;
    work();
    times.push_back(1000 * one.elapsed().count());
  }
  std::ranges::sort(times);
  return times;
}

}  // namespace

void benchDetection(const std::vector<std::string>& models, const std::string& picture, DeviceChoice device) {
  const cv::Mat frame = fullHdFrame(picture);
  const Backend backend = openBackend(device);
  printNow(
      "| model | device | median | 99th percentile | OpenCV | its threads | ratio | boxes "
      "|\n|---|---|---|---|---|---|---|---|\n");
  for (const std::string& path : models) {
    const FlatCascade model = readDetectionModel(path);
    const std::unique_ptr<Detector> detector = backend.makeDetector(model);
    OpenCvDetector peer(modelFileAt(path));
    std::vector<Detection> ours;
    std::vector<Detection> theirs;
    const auto ourTimes =
        millisecondsOf([&] { ours = detectObjects(*detector, asView(frame), model.view().window, {}, 3); });
    const auto theirTimes = millisecondsOf([&] { theirs = peer.detect(frame); });
    if (!std::ranges::is_permutation(ours, theirs, {}, &Detection::box, &Detection::box))
      throw Error("with {}, OpenCV finds other boxes", path);
    const double median = ourTimes[ourTimes.size() / 2];
    const double theirMedian = theirTimes[theirTimes.size() / 2];
    printNow(fmt::format("| {} | {} | {:.2f} | {:.2f} | {:.1f} | {} | {:.1f}× | {} |\n",
                         std::filesystem::path(path).stem().string(), backend.description, median,
                         ourTimes[ourTimes.size() * 99 / 100], theirMedian, cv::getNumThreads(),
                         theirMedian / median, ours.size()));
  }
}

}  // namespace cascade
