#pragma once

#include <memory>

#include "trainer/detection/window_detector.hpp"
#include "trainer/model/flat_cascade.hpp"

namespace cascade {

std::unique_ptr<WindowDetector> makeCpuDetector(const FlatCascade& cascade);

}  // namespace cascade
