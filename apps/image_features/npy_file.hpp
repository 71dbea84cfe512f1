#pragma once

#include <opencv2/core/mat.hpp>

#include "samples/io/output_guard.hpp"

namespace cascade {

/// Writes NumPy's format, with the channels as a third dimension if there are several.
void writeNpy(const OutputFile& file, const cv::Mat& values);

}  // namespace cascade
