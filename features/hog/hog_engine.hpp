#pragma once

#include "features/hog/hog_plan.hpp"

namespace cascade {

/// Computes HOG descriptors and SVM scores on one device. Every device gives the same bits.
class HogEngine {
 public:
  virtual ~HogEngine() = default;

  /// `descriptors` has a matrix of the right size for each image.
  virtual void describeAsync(const HogBatch& batch, const std::vector<cv::Mat>& descriptors) = 0;
  virtual void scoreAsync(const HogBatch& batch, double threshold) = 0;
  /// Waits for `scoreAsync`, and returns its hits in any order.
  virtual std::vector<HogHit> takeHits() = 0;
};

/// `plan` must outlive the engine.
std::unique_ptr<HogEngine> makeCpuHog(const HogPlan& plan);

}  // namespace cascade
