#pragma once

#include <memory>

#include "gpu/cascade/cuda_engines.hpp"

namespace cascade {

std::unique_ptr<WindowDetector> makeCudaDetector(int device, CudaBudget budget, const FlatCascade& cascade);

}  // namespace cascade
