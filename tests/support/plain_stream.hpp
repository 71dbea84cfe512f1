#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "tests/support/fixtures.hpp"

namespace cascade::test {

/// The negative stream's whole cycle, made image by image with OpenCV's resize.
inline WindowSet plainCycle(const std::vector<cv::Mat>& images, Size window) {
  WindowSet windows(window);
  const auto cut = [&](const cv::Mat& level, cv::Point origin) {
    for (int y = origin.y; y == origin.y || y + window.height < level.rows; y += window.height / 2) {
      for (int x = origin.x; x == origin.x || x + window.width < level.cols; x += window.width / 2) {
        windows.append(level(cv::Rect(x, y, window.width, window.height)).clone().data);
      }
    }
  };
  const int passCount = window.width * window.height;
  for (int pass = 0; pass < passCount; ++pass) {
    for (const cv::Mat& image : images) {
      const int shift = (pass + (&image == &images.back() ? 1 : 0)) % passCount;
      const cv::Point origin(std::min(shift % window.width, image.cols - window.width),
                             std::min(shift / window.width, image.rows - window.height));
      if (origin.x < 0 || origin.y < 0) continue;
      const cv::Size2f size = image.size();
      float scale = std::max(static_cast<float>(window.width + origin.x) / size.width,
                             static_cast<float>(window.height + origin.y) / size.height);
      cut(resized(image, {cvFloor(scale * size.width + 0.5F), cvFloor(scale * size.height + 0.5F)}), origin);
      while ((scale *= std::sqrt(2.F)) <= 1)
        cut(resized(image, {cvFloor(scale * size.width), cvFloor(scale * size.height)}), origin);
    }
  }
  return windows;
}

}  // namespace cascade::test
