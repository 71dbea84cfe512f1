#pragma once

// A YOLO line with more than a box is a polygon, or a box with keypoints. Most sets do not say which.

#include <optional>
#include <span>

#include "samples/formats/yolo_settings.hpp"

namespace cascade {

/// Each line is the numbers after its class. Nothing if the lines can be read both ways.
std::optional<LongLines> kindOfLongLines(std::span<const std::vector<double>> lines);

}  // namespace cascade
