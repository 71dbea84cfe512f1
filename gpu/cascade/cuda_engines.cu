#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

CascadeEngines makeCudaEngines(int device, CudaBudget budget) {
  requireGpu(device);
  return {describeGpu(device), makeCudaScanner(device, budget), makeCudaScreen(device, budget.features),
          [=](const FlatCascade& cascade) { return makeCudaDetector(device, budget, cascade); }, true};
}

}  // namespace cascade
