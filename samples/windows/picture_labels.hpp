#pragma once

#include "samples/dataset/image_set.hpp"

namespace cascade {

/// The boxes of an annotated picture, which decide which of its windows may serve as negatives.
struct PictureLabels {
  std::vector<cv::Rect2f> objects;
  std::vector<cv::Rect2f> ignored;  ///< neither objects nor background
  cv::Rect2f unlabelled;  ///< a part that may show more objects, where only near misses are negatives
  uint64_t source = 0;    ///< as in the patches of its objects; 0 for a picture without annotation
  std::vector<std::string> classes = {};  ///< of each object

  bool arePartial() const { return !unlabelled.empty(); }
  /// Whether `box` may be a negative for a model of this window: its IoU with no object exceeds
  /// `mostOverlap`.
  bool allowNegative(cv::Rect2f box, Size window, double mostOverlap) const;
};

/// The entry's labels, scaled from `image` to a resized copy of the size `stored`.
PictureLabels labelsOf(const ImageEntry& entry, const cv::Mat& image, Size stored);

}  // namespace cascade
