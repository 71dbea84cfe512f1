#include "apps/cascade_bench/benchmarks.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/program.hpp"
#include "features/base/opencv_objdetect.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {

void benchDetection(const std::vector<std::filesystem::path>& models, const std::string& picture,
                    const Context& context) {
  cv::Mat frame;
  cv::resize(asGrey(firstFrameOf(picture)), frame, {1920, 1080});
  printTableHead({"model", "device", "median", "99th percentile", "OpenCV", "its threads", "ratio", "boxes"});
  for (const std::string path : models) {
    const Detector detector(Model::load(path), context);
    cv::CascadeClassifier openCv(modelFileAt(path).string());
    std::vector<Detection> ours;
    std::vector<cv::Rect> theirs;
    const RunTimes ourTimes([&] { ours = detector.detect(frame); });
    const RunTimes theirTimes([&] { openCv.detectMultiScale(frame, theirs); });
    std::vector<cv::Rect> boxes(ours.size());
    std::ranges::transform(ours, boxes.begin(), &Detection::box);
    if (!std::ranges::is_permutation(boxes, theirs)) throw Error("with {}, OpenCV finds other boxes", path);
    const double median = ourTimes.median();
    const double theirMedian = theirTimes.median();
    printNow(fmt::format("| {} | {} | {:.2f} | {:.2f} | {:.1f} | {} | {:.1f}× | {} |\n",
                         std::filesystem::path(path).stem().string(), detector.device(), median,
                         ourTimes.percentile99(), theirMedian, cv::getNumThreads(), theirMedian / median,
                         ours.size()));
  }
}

}  // namespace cascade
