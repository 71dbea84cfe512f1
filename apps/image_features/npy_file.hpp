#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace cascade {

/// Writes NumPy's format, with the channels as a third dimension if there are several.
void writeNpy(const std::filesystem::path& file, const cv::Mat& values);

}  // namespace cascade
