#include "apps/cascade_bench/benchmarks.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/program.hpp"
#include "features/base/opencv_objdetect.hpp"
#include "gpu/device.hpp"
#include "samples/formats/read_dataset.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

/// With `auto`, a detector would change its device while it is timed.
Context onOneDevice(Context context) {
  if (Runtime runtime = openRuntime(context); runtime.gpuStart)
    context.device = runtime.engines().isGpu ? "cuda" : "cpu";
  return context;
}

}  // namespace

void benchDetection(const std::vector<std::filesystem::path>& models, const std::string& picture,
                    const Context& context) {
  cv::Mat frame;
  cv::resize(asGrey(firstFrameOf(picture)), frame, {1920, 1080});
  printTableHead({"model", "device", "median", "99th percentile", "OpenCV", "its threads", "ratio", "boxes"});
  for (const std::string path : models) {
    const Detector detector(Model::load(modelFileAt(path)), onOneDevice(context));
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

void benchFrames(const std::vector<std::filesystem::path>& models, const std::string& pictures,
                 const Context& context) {
  const ImageSet set = readDataset(Dataset::open(pictures), Purpose::pictures);
  constexpr size_t mostFrames = 25;
  std::vector<cv::Mat> frames(std::min(mostFrames, set.entries.size()));
  for (size_t i = 0; i < frames.size(); ++i) {
    const ImageEntry& entry = set.entries[i * set.entries.size() / frames.size()];
    Findings findings;
    const cv::Mat image = decodeEntry(entry, findings, Channels::asStored);
    if (image.empty()) throw Error("cannot read {}", entry.origin);
    cv::resize(image, frames[i], {640, 480});
  }
  if (frames.empty()) throw Error("{} has no picture", pictures);
  printTableHead({"model", "device", "median", "99th percentile"});
  for (const std::string path : models) {
    const Detector detector(Model::load(path), onOneDevice(context));
    for (const cv::Mat& frame : frames) detector.detect(frame);
    size_t next = 0;
    const RunTimes times([&] { detector.detect(frames[next++ % frames.size()]); }, Seconds(1), SIZE_MAX,
                         frames.size());
    printNow(fmt::format("| {} | {} | {:.2f} | {:.2f} |\n", path, detector.device(), times.median(),
                         times.percentile99()));
  }
}

}  // namespace cascade
