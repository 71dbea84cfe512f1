#pragma once

// The CPU's loops over rows of Hessian responses, compiled for each instruction set.

#include <vector>

#include "features/surf/surf_detection.hpp"

namespace cascade {

/// The responses of `count` samples in a row, the first of which has its filter's corner at `origin`.
void respondRow(const HessianFilter& filter, const uint32_t* origin, int count, float* responses);

/// Lists the columns from `first` to `end` whose responses exceed `threshold` and their eight neighbours'.
/// It reads up to `maxLanes` past `end`.
void findMaxima(const float* responses, int pitch, int first, int end, float threshold,
                std::vector<int>& columns);

}  // namespace cascade
