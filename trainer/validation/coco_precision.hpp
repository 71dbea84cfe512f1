#pragma once

// COCO's average precision, which is the first figure of pycocotools for boxes.

#include "trainer/validation/matching.hpp"

namespace cascade {

struct CocoImage {
  std::vector<ExactBox> truth;
  std::vector<ExactBox> detections;  ///< among equal scores, the earlier count as better
  std::string id = {};               ///< and then those of the image with the lower id, or the earlier one
};

std::vector<CocoImage> cocoImagesOf(std::span<const ImageResult> images);

/// Each is the mean over the overlaps of 0.5, 0.55 and so on to 0.95.
struct CocoPrecision {
  double mean = 0;                         ///< over the classes that have objects
  double atHalf = 0, atThreeQuarters = 0;  ///< the same at one overlap
  std::vector<double> ofClass = {};        ///< 0 for a class without objects
};

CocoPrecision cocoPrecision(std::vector<CocoImage> images, size_t classCount = 1);

}  // namespace cascade
