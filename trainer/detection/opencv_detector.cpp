#include "trainer/detection/opencv_detector.hpp"

#include <opencv2/objdetect.hpp>

#include "features/opencv_view.hpp"
#include "samples/errors.hpp"

namespace cascade {

std::vector<Rect> detectWithOpenCv(const std::filesystem::path& file, ImageView image, int minNeighbours) {
  cv::CascadeClassifier classifier;
  if (!classifier.load(file.string())) throw Error("OpenCV cannot load {}", file.string());
  std::vector<cv::Rect> found;
  constexpr double scaleFactor = 1.1;
  classifier.detectMultiScale(asMat(image), found, scaleFactor, minNeighbours);
  std::vector<Rect> boxes;
  boxes.reserve(found.size());
  for (const cv::Rect& box : found) boxes.push_back({box.x, box.y, box.width, box.height});
  return boxes;
}

}  // namespace cascade
