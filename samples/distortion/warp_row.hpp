#pragma once

#include <span>

#include "samples/distortion/cutout.hpp"

namespace cascade {

/// Samples the cutout at `homography` of each (column, y): bilinearly, truncated, and 0 outside it.
void warpRow(const Cutout& cutout, const cv::Matx33d& homography, int y, std::span<const int> columns,
             uint8_t* grey, uint8_t* opacity);

}  // namespace cascade
