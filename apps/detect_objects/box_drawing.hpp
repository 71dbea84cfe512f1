#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

#include "trainer/interface/results.hpp"

namespace cascade {

/// A BGR copy of `pixels`, with a label and a score at each box. A box's colour goes by its label's place.
cv::Mat withBoxesDrawn(const cv::Mat& pixels, std::span<const Detection> detections,
                       const std::vector<std::string>& labels);

}  // namespace cascade
