#pragma once

#include <opencv2/core/mat.hpp>

#include "features/geometry.hpp"

namespace cascade {

/// An object with some of its real surroundings, at about twice the window's resolution.
struct ObjectPatch {
  cv::Mat pixels;
  cv::Rect2f box;       ///< in the window's shape, so it may reach past the pixels
  uint64_t source = 0;  ///< the same for the objects of one image
};

/// `box` is widened to the window's shape about its centre.
ObjectPatch patchAround(const cv::Mat& image, cv::Rect box, Size window, uint64_t source);

/// By how much the window must grow to hold the box.
inline double scaleToHold(cv::Rect box, Size window) {
  return std::max(1.0 * box.width / window.width, 1.0 * box.height / window.height);
}

}  // namespace cascade
