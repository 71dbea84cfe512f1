#pragma once

#include <memory>

#include "gpu/cascade/cuda_backend.hpp"

namespace cascade {

std::unique_ptr<Detector> makeCudaDetector(int device, CudaBudget budget, const FlatCascade& cascade);

}  // namespace cascade
