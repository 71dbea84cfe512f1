#pragma once

#include <string>
#include <vector>

#include "gpu/device.hpp"

namespace cascade {

/// Prints a Markdown table of the milliseconds that we and OpenCV take for the first frame of `picture`, in
/// grey at 1920×1080. Throws if the boxes differ.
void benchDetection(const std::vector<std::string>& models, const std::string& picture, DeviceChoice device);

}  // namespace cascade
