#pragma once

#include "trainer/checks/check_context.hpp"
#include "trainer/checks/copy_match.hpp"

namespace cascade {

/// A test image, and the training image that it matches best.
struct LeakedImage {
  std::string test;
  std::string training;
  CopyMatch match;
  bool mirrored = false;
  cv::Mat testSketch;
  cv::Mat trainingSketch;
};

struct Leakage {
  size_t trainingImages = 0;
  size_t plainTrainingImages = 0;  ///< with too few keypoints to be compared
  std::vector<std::string> plainTestImages;
  Findings findings;  ///< of the training images
  std::vector<LeakedImage> copies;
  size_t objectsLeft = 0;
  std::vector<Curve> withoutCopies;  ///< for each model
};

/// Throws if no training image can be read.
Leakage findLeakage(const ImageSet& training, const CheckContext& context);

}  // namespace cascade
