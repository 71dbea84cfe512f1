#include "trainer/checks/hog_windows.hpp"

#include <opencv2/core.hpp>

#include "features/base/opencv_view.hpp"

namespace cascade {

ObjectPatch reshapedFor(ObjectPatch object, Size window) {
  const cv::Size2f shape = cv::Size(window.width, window.height);
  const cv::Size2f size = shape * std::max(object.box.width / shape.width, object.box.height / shape.height);
  object.box = {object.box.tl() - cv::Point2f(size - object.box.size()) / 2, size};
  return object;
}

WindowSet windowsAt(const cv::Mat& grey, std::span<const Rect> boxes, Size window) {
  WindowSet windows(window, boxes.size());
  for (size_t i = 0; i < boxes.size(); ++i) {
    const ObjectPatch patch = patchAround(grey, asCvRect(boxes[i]), window, 0);
    ObjectPainter{{&patch, 1}, window}.paint(0, Random(0, Draw::positives), windows[i]);
  }
  return windows;
}

cv::Mat describeWindows(BasicHog& hog, const WindowSet& windows) {
  std::vector<cv::Mat> images(windows.size());
  for (size_t i = 0; i < images.size(); ++i) images[i] = asMat({windows[i], windows.window()});
  cv::Mat rows;
  cv::vconcat(hog.compute(images), rows);
  return rows;
}

}  // namespace cascade
