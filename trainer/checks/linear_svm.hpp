#pragma once

#include <opencv2/core/mat.hpp>
#include <vector>

namespace cascade {

/// The weights, and then the bias, that part the CV_32F rows of `positives` from those of `negatives`. `cost`
/// is that of a sample on the wrong side of its margin. The result is the same on every run.
std::vector<float> fitLinearSvm(const cv::Mat& positives, const cv::Mat& negatives, double cost);

}  // namespace cascade
