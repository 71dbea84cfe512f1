#pragma once

#include <opencv2/core/mat.hpp>

#include "features/base/geometry.hpp"

namespace cascade {

/// Whether the box fills so much of its picture that the picture is a mere crop of the object. A crop says
/// nothing of the sizes and surroundings in which the object is met.
inline bool fillsPicture(cv::Size2d box, cv::Size2d picture) { return box.area() > 0.8 * picture.area(); }

/// The source of augmented positives: an object with its surroundings, at a few times the window's size.
struct ObjectPatch {
  cv::Mat pixels;
  cv::Rect2f box;          ///< in the window's shape, so it may reach past the pixels
  uint64_t source = 0;     ///< the same for the objects of one image
  cv::Size labelled = {};  ///< the size of its box in that image
  cv::Size image = {};
  std::string label = {};

  /// Whether the object came as a crop, rather than as a box in a whole picture.
  bool isCrop() const { return fillsPicture(labelled, image); }
  /// All of them, if the box holds none.
  cv::Mat pixelsInBox() const {
    const cv::Rect inside = cv::Rect(box) & cv::Rect({}, pixels.size());
    return inside.empty() ? pixels : pixels(inside);
  }
};

/// A hash of the image's pixels, for `ObjectPatch::source`.
uint64_t sourceHashOf(const cv::Mat& image);

/// Cuts a patch whose box is `box`, widened about its centre to the window's aspect ratio.
ObjectPatch patchAround(const cv::Mat& image, cv::Rect box, Size window, uint64_t source);
/// Cuts a patch whose box has the window's aspect ratio and the area of `box`. The patch keeps the fine
/// detail that a detector's resizing lets through.
ObjectPatch patchMatching(const cv::Mat& image, cv::Rect box, Size window, uint64_t source);

/// By how much the window must grow to hold the box.
inline double scaleToHold(cv::Rect box, Size window) {
  return std::max(1.0 * box.width / window.width, 1.0 * box.height / window.height);
}

/// By how much the window must grow to have the box's area, at which the two overlap most.
inline double scaleToMatch(cv::Size2d box, Size window) {
  return std::sqrt(box.area() / static_cast<double>(window.area()));
}

}  // namespace cascade
