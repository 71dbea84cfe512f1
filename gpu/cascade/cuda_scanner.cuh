#pragma once

#include "gpu/cascade/cuda_engines.hpp"

namespace cascade {

std::unique_ptr<Scanner> makeCudaScanner(int device, CudaBudget budget);

}  // namespace cascade
