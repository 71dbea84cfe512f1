#include "apps/cascade_bench/detection_bench.hpp"

#include <opencv2/imgproc.hpp>

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/program.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/detection/opencv_detector.hpp"

namespace cascade {

void benchDetection(const std::vector<std::string>& models, const std::string& picture, DeviceChoice device) {
  cv::Mat frame;
  cv::resize(asGrey(firstFrameOf(picture)), frame, {1920, 1080});
  const CascadeEngines engines = openEngines(device);
  printTableHead({"model", "device", "median", "99th percentile", "OpenCV", "its threads", "ratio", "boxes"});
  for (const std::string& path : models) {
    const FlatCascade model = readDetectionModel(path);
    const std::unique_ptr<WindowDetector> detector = engines.makeDetector(model);
    OpenCvDetector openCv(modelFileAt(path));
    std::vector<WindowGroup> ours;
    std::vector<WindowGroup> theirs;
    const RunTimes ourTimes(
        [&] { ours = detectObjects(*detector, asView(frame), model.view().window, {}, 3); });
    const RunTimes theirTimes([&] { theirs = openCv.detect(frame); });
    if (!std::ranges::is_permutation(ours, theirs, {}, &WindowGroup::box, &WindowGroup::box))
      throw Error("with {}, OpenCV finds other boxes", path);
    const double median = ourTimes.median();
    const double theirMedian = theirTimes.median();
    printNow(fmt::format("| {} | {} | {:.2f} | {:.2f} | {:.1f} | {} | {:.1f}× | {} |\n",
                         std::filesystem::path(path).stem().string(), engines.description, median,
                         ourTimes.percentile99(), theirMedian, cv::getNumThreads(), theirMedian / median,
                         ours.size()));
  }
}

}  // namespace cascade
