#pragma once

#include <opencv2/core/mat.hpp>

namespace cascade {

/// What cv::resize gives with INTER_AREA on x86. On Arm, OpenCV fuses its multiplications and additions,
/// which changes a few pixels, and with them the model. `image` is 8-bit grey or BGR.
cv::Mat resizedByArea(const cv::Mat& image, cv::Size size);

}  // namespace cascade
