#pragma once

#include "samples/dataset/image_set.hpp"

namespace cascade {

struct PlacedBox {
  cv::Rect box;
  std::string origin;
  std::string label = {};
};

/// The boxes to train on, in whole pixels inside the image. An image without annotation is one box.
std::vector<PlacedBox> trainingBoxes(const ImageEntry& entry, cv::Size image, Findings& findings);

/// The boxes that `trainingBoxes` leaves out, or `all` of them, as far as they are in the image.
std::vector<cv::Rect> unusedBoxes(const ImageEntry& entry, cv::Size image, bool all);

/// Parts of the image that touch no object and no other part, and hold `window`; the largest first.
std::vector<cv::Rect> partsWithoutObjects(const ImageEntry& entry, cv::Size image, Size window);

}  // namespace cascade
