#include "tests/support/opencv_detector.hpp"

#include "features/base/errors.hpp"
#include "features/base/opencv_objdetect.hpp"
#include "features/base/opencv_view.hpp"

namespace cascade {

OpenCvDetector::OpenCvDetector(const std::filesystem::path& file)
    : classifier_(std::make_shared<cv::CascadeClassifier>()) {
  try {
    if (classifier_->load(file.string())) return;
  } catch (const cv::Exception& error) {
    throw Error("OpenCV cannot load {}: {}", file.string(), error.err);
  }
  throw Error("OpenCV cannot load {}", file.string());
}

std::vector<WindowGroup> OpenCvDetector::detect(const cv::Mat& image, int minNeighbours,
                                                const PyramidOptions& options) {
  std::vector<cv::Rect> boxes;
  std::vector<int> counts;
  classifier_->detectMultiScale(image, boxes, counts, options.scaleFactor, minNeighbours, 0,
                                {options.minSize.width, options.minSize.height},
                                {options.maxSize.width, options.maxSize.height});
  std::vector<WindowGroup> detections;
  detections.reserve(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i)
    detections.push_back({asRect(boxes[i]), minNeighbours > 0 ? counts[i] : 1});
  return detections;
}

std::vector<Rect> detectWithOpenCv(const std::filesystem::path& file, ImageView image, int minNeighbours) {
  std::vector<Rect> boxes;
  for (const WindowGroup& found : OpenCvDetector(file).detect(asMat(image), minNeighbours))
    boxes.push_back(found.box);
  return boxes;
}

HogModel peopleDetector() { return {.weights = cv::HOGDescriptor::getDefaultPeopleDetector()}; }

HogModel daimlerPeopleDetector() {
  return {.window = {48, 96}, .weights = cv::HOGDescriptor::getDaimlerPeopleDetector()};
}

OpenCvHog::OpenCvHog(const HogModel& model)
    : hog_(std::make_shared<cv::HOGDescriptor>(model.window, model.block, model.blockStride, model.cell,
                                               model.bins, 1, model.sigma, cv::HOGDescriptor::L2Hys,
                                               model.clip, model.gamma, model.levels, model.signedGradient)) {
  if (!model.weights.empty()) hog_->setSVMDetector(model.weights);
}

OpenCvHog::OpenCvHog(const std::filesystem::path& file) : hog_(std::make_shared<cv::HOGDescriptor>()) {
  if (!hog_->load(file.string())) throw Error("OpenCV cannot load {}", file.string());
}

void OpenCvHog::save(const std::filesystem::path& file) const { hog_->save(file.string()); }

cv::Mat OpenCvHog::compute(const cv::Mat& image, const HogWindows& windows) const {
  std::vector<float> values;
  hog_->compute(image, values, windows.stride, windows.padding, windows.locations);
  return cv::Mat(values, true).reshape(1, static_cast<int>(values.size() / hog_->getDescriptorSize()));
}

std::vector<HogDetection> OpenCvHog::detect(const cv::Mat& image, const HogSearch& search) const {
  std::vector<cv::Rect> boxes;
  std::vector<double> scores;
  hog_->detectMultiScale(image, boxes, scores, search.hitThreshold, search.stride, search.padding,
                         search.scale, search.groupThreshold);
  std::vector<HogDetection> detections(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) detections[i] = {boxes[i], scores[i], 0};
  return detections;
}

}  // namespace cascade
