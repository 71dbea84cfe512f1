#include "trainer/detection/opencv_detector.hpp"

#include <opencv2/objdetect.hpp>

#include "features/opencv_view.hpp"
#include "samples/errors.hpp"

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

std::vector<Detection> OpenCvDetector::detect(const cv::Mat& image, int minNeighbours,
                                              const PyramidOptions& options) {
  std::vector<cv::Rect> boxes;
  std::vector<int> counts;
  classifier_->detectMultiScale(image, boxes, counts, options.scaleFactor, minNeighbours, 0,
                                {options.minSize.width, options.minSize.height},
                                {options.maxSize.width, options.maxSize.height});
  std::vector<Detection> detections;
  detections.reserve(boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i)
    detections.push_back({asRect(boxes[i]), minNeighbours > 0 ? counts[i] : 1});
  return detections;
}

std::vector<Rect> detectWithOpenCv(const std::filesystem::path& file, ImageView image, int minNeighbours) {
  std::vector<Rect> boxes;
  for (const Detection& found : OpenCvDetector(file).detect(asMat(image), minNeighbours))
    boxes.push_back(found.box);
  return boxes;
}

}  // namespace cascade
