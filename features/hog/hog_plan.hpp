#pragma once

// Plans a HOG batch on the host: which pixels, blocks and windows cv::HOGDescriptor would use.

#include "features/base/basic_features.hpp"
#include "features/hog/hog_arithmetic.hpp"

namespace cascade {

/// Throws std::invalid_argument unless OpenCV could run the model, and it is within this library's limits.
void requireValidHog(const HogModel& model);
void requireValidHogGrid(cv::Size stride, cv::Size padding);

double effectiveSigma(const HogModel& model);

struct HogBatch {
  std::vector<cv::Mat> images;
  std::vector<HogField> fields;  ///< image by image
};

struct HogPlan {
  explicit HogPlan(HogModel given);

  /// Adds the image and its fields, and returns the number of its windows.
  int addWindows(const cv::Mat& image, const HogWindows& windows, HogBatch& batch) const;
  void addPyramid(const cv::Mat& image, const HogSearch& search, HogBatch& batch) const;

  /// `weights` is a copy of the model's weights, on the host or the GPU.
  WindowScorer scorer(const float* weights) const;

  HogModel model;
  HogRules rules;
  Size blocksInWindow;
  std::vector<CellTap> taps;   ///< cell by cell, in the order in which OpenCV adds them
  std::vector<int> tapStarts;  ///< for each cell, and the end
};

}  // namespace cascade
