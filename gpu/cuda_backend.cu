#include "gpu/cuda_backend.hpp"
#include "gpu/cuda_detector.cuh"
#include "gpu/cuda_scanner.cuh"
#include "gpu/cuda_screen.cuh"

namespace cascade {
namespace {

__global__ void doNothing() {}

}  // namespace

void requireGpu(int device) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    throw CudaError("no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) + " is installed");
  }
  if (status != cudaSuccess) throw CudaError(cudaGetErrorString(status));
  if (device >= count) throw CudaError("the last GPU is cuda:" + std::to_string(count - 1));
  // A GPU that is too old for this build fails here, while the CPU can still take over.
  cudaFuncAttributes attributes{};
  check(cudaSetDevice(device), "starting");
  check(cudaFuncGetAttributes(&attributes, doNothing), "starting");
}

std::string describeGpu(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "starting");
  return "cuda:" + std::to_string(device) + ", " + properties.name;
}

Backend makeCudaBackend(int device, CudaBudget budget) {
  requireGpu(device);
  return {describeGpu(device), makeCudaScanner(device, budget), makeCudaScreen(device, budget.features),
          [=](const FlatCascade& cascade) { return makeCudaDetector(device, budget.integrals, cascade); },
          true};
}

}  // namespace cascade
