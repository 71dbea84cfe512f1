#include "gpu/cascade/cuda_backend.hpp"
#include "gpu/cascade/cuda_detector.cuh"
#include "gpu/cascade/cuda_scanner.cuh"
#include "gpu/cascade/cuda_screen.cuh"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

Backend makeCudaBackend(int device, CudaBudget budget) {
  requireGpu(device);
  return {describeGpu(device), makeCudaScanner(device, budget), makeCudaScreen(device, budget.features),
          [=](const FlatCascade& cascade) { return makeCudaDetector(device, budget, cascade); }, true};
}

}  // namespace cascade
