#pragma once

#include <opencv2/core/mat.hpp>

namespace cascade {

/// An object with some of its real surroundings, at up to twice the window's resolution.
struct ObjectPatch {
  cv::Mat pixels;
  cv::Rect2f box;       ///< in the window's shape, so it may reach past the pixels
  uint64_t source = 0;  ///< the same for the objects of one image
};

}  // namespace cascade
