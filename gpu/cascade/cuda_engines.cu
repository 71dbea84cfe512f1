#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

CascadeEngines makeCudaEngines(int device, CudaBudget budget) {
  requireGpu(device);
  CascadeEngines engines{
      describeGpu(device), makeCudaScanner(device, budget), makeCudaScreen(device, budget.features),
      [=](const FlatCascade& cascade) { return makeCudaDetector(device, budget, cascade); }, true};
  engines.withNetworks = hostOf([=] { return makeCudaNetworkEngine(device); });
  return engines;
}

}  // namespace cascade
