#pragma once

// The only code that includes OpenCV's objdetect, which OpenCV 5 moves to another module.

#include <filesystem>
#include <vector>

#include "features/resize.hpp"

namespace cascade {

/// What stock cv::CascadeClassifier finds with the model in `file`. Throws if it cannot load that.
std::vector<Rect> detectWithOpenCv(const std::filesystem::path& file, ImageView image, int minNeighbours = 3);

}  // namespace cascade
