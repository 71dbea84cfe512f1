#pragma once

#include "gpu/cuda_support.cuh"

namespace cascade {

std::unique_ptr<Scanner> makeCudaScanner(int device, CudaBudget budget);

}  // namespace cascade
