#pragma once

#include <string>
#include <vector>

#include "gpu/device.hpp"

namespace cascade {

/// Prints how fast each model scans every position on every level of the backgrounds' pyramids.
void benchScan(const std::vector<std::string>& models, const std::string& backgroundList, DeviceChoice device,
               int runs);

}  // namespace cascade
