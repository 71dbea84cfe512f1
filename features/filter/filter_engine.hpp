#pragma once

#include "features/base/basic_features.hpp"
#include "features/base/opencv_view.hpp"
#include "features/filter/filter_arithmetic.hpp"

namespace cascade {

/// A validated filter, as a correlation with defaults filled in. Constructors throw std::invalid_argument.
struct FilterPlan {
  FilterPlan(const cv::Mat& kernel, const FilterOptions& given);
  FilterPlan(const cv::Mat& kernelX, const cv::Mat& kernelY, const FilterOptions& given);

  /// Throws unless OpenCV takes the image.
  int resultType(const cv::Mat& image) const;
  /// The image with those pixels around it that the filter reads.
  Surrounded sourceOf(const cv::Mat& image) const;
  /// `source` and `result` may be copies elsewhere; `corner` is as from `sourceOf`.
  FilterJob jobOf(const cv::Mat& source, cv::Point corner, const cv::Mat& result) const;
  /// The weights, reading from `valuesAt`, which is a copy of `values` on the host or the GPU.
  FilterWeights weights(const float* valuesAt) const;

  std::vector<float> values;  ///< as FilterWeights has them
  cv::Size size;
  bool separable = false;
  FilterOptions options;

 private:
  void settle();
};

class FilterEngine {
 public:
  virtual ~FilterEngine() = default;

  /// The results have the right sizes and types, and each may overlap its image.
  virtual void applyAsync(const std::vector<cv::Mat>& images, const std::vector<cv::Mat>& results) = 0;
};

/// `plan` must outlive the engine.
std::unique_ptr<FilterEngine> makeCpuFilter(const FilterPlan& plan);

inline bool sharesMemory(const cv::Mat& first, const cv::Mat& second) {
  return std::less()(first.datastart, second.dataend) && std::less()(second.datastart, first.dataend);
}

}  // namespace cascade
