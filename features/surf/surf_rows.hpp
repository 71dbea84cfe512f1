#pragma once

// The CPU's two hot loops of SURF, compiled for each instruction set.

#include "features/surf/surf_description.hpp"

namespace cascade {

/// The responses of `count` samples in a row, the first of which has its filter's corner at `origin`.
void respondRow(const HessianFilter& filter, const uint32_t* origin, int count, float* responses);

/// Sets the point's angle, and writes its descriptor.
void describePoint(const SummedImage& image, const SurfTables& tables, bool upright, bool extended,
                   SurfPoint& point, float* descriptor);

}  // namespace cascade
