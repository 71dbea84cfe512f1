#pragma once

#include "features/base/basic_features.hpp"

namespace cascade {

struct SurfTables;

/// Detects and describes SURF keypoints on one device. The caller has validated the arguments and keypoints.
class SurfEngine {
 public:
  virtual ~SurfEngine() = default;

  /// `masks` has one for each image, which may be empty.
  virtual void detectAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& masks) = 0;
  virtual void describeAsync(const std::vector<cv::Mat>& images,
                             std::vector<std::vector<cv::KeyPoint>> keypoints) = 0;
  virtual std::vector<SurfFeatures> finish(Memory memory) = 0;
};

const SurfTables& surfTables();

inline int descriptorLength(const SurfOptions& options) { return options.extended ? 128 : 64; }

std::unique_ptr<SurfEngine> makeCpuSurf(const SurfOptions& options);

}  // namespace cascade
