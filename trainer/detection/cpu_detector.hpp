#pragma once

#include <memory>

#include "trainer/detection/detector.hpp"
#include "trainer/model/flat_cascade.hpp"

namespace cascade {

std::unique_ptr<Detector> makeCpuDetector(const FlatCascade& cascade);

}  // namespace cascade
