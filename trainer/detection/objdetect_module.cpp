#include "trainer/detection/objdetect_module.hpp"

#include "features/base/opencv_objdetect.hpp"

namespace cascade {

void cascadePeopleWeights(bool daimler, std::vector<float>& weights) {
  weights =
      daimler ? cv::HOGDescriptor::getDaimlerPeopleDetector() : cv::HOGDescriptor::getDefaultPeopleDetector();
}

void cascadeStockDetection(const char* file, StockDetection& detect) try {
  const auto classifier = std::make_shared<cv::CascadeClassifier>();
  if (!classifier->load(file)) return;
  detect = [classifier](const cv::Mat& image, double scale, cv::Size least, cv::Size most) {
    std::vector<cv::Rect> boxes;
    classifier->detectMultiScale(image, boxes, scale, 0, 0, least, most);
  };
} catch (const cv::Exception&) {
  detect = {};
}

}  // namespace cascade
