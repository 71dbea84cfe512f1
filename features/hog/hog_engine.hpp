#pragma once

#include "features/hog/hog_plan.hpp"

namespace cascade {

/// Every device gives the same bits.
class HogEngine {
 public:
  virtual ~HogEngine() = default;

  /// `descriptors` has one for each image, of the right size.
  virtual void describeAsync(const HogBatch& batch, const std::vector<cv::Mat>& descriptors) = 0;
  virtual void scoreAsync(const HogBatch& batch, double threshold) = 0;
  /// Waits. In any order.
  virtual std::vector<HogHit> takeHits() = 0;
};

/// `plan` must outlive it.
std::unique_ptr<HogEngine> makeCpuHog(const HogPlan& plan);

}  // namespace cascade
