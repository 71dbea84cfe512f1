#pragma once

#include <opencv2/core/mat.hpp>
#include <string>

namespace cascade {

/// `text` is numbers such as "1 0 -1; 2 0 -2; 1 0 -1", or names a file with a row on each line. A number may
/// be a fraction, such as 1/9.
cv::Mat parseKernel(const std::string& flag, const std::string& text);

}  // namespace cascade
