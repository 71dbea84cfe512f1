#pragma once

// The CPU's orientation of a SURF keypoint, compiled for each instruction set.

#include "features/surf/surf_description.hpp"

namespace cascade {

float orientationOf(const SummedImage& image, const SurfTables& tables, const SurfPoint& point);

}  // namespace cascade
