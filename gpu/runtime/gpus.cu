#include <dlfcn.h>

#include <algorithm>

#include "gpu/runtime/cuda_support.cuh"

namespace cascade {
namespace {

__global__ void doNothing() {}

}  // namespace

void requireGpu(int device) {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorInsufficientDriver) {
    const std::string lack =
        "no NVIDIA driver for CUDA " + std::to_string(CUDART_VERSION / 1000) + " is installed";
    if (int driver = 0; cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0) throw CudaError(lack);
    throw NoGpu(lack);
  }
  if (status == cudaErrorNoDevice) throw NoGpu(cudaGetErrorString(status));
  if (status != cudaSuccess) throw CudaError(cudaGetErrorString(status));
  if (device >= count) throw CudaError("the last GPU is cuda:" + std::to_string(count - 1));
  // A GPU that is too old for this build fails here, while the CPU can still take over.
  cudaFuncAttributes attributes{};
  throwOnError(cudaSetDevice(device), "starting");
  throwOnError(cudaFuncGetAttributes(&attributes, doNothing), "starting");
}

std::string describeGpu(int device) {
  cudaDeviceProp properties{};
  throwOnError(cudaGetDeviceProperties(&properties, device), "starting");
  return "cuda:" + std::to_string(device) + ", " + properties.name;
}

std::vector<size_t> freeBytesOfGpus() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};
  std::vector<size_t> free(count);
  // Ask NVML, which comes with the driver: CUDA would first take hundreds of MiB of each GPU to start on it.
  void* nvml = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  if (nvml == nullptr) return free;
  const auto call = [&](const char* name, auto... arguments) {
    const auto function = reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(nvml, name));
    return function != nullptr && function(arguments...) == 0;
  };
  if (!call("nvmlInit_v2")) return free;
  for (int device = 0; device < count; ++device) {
    // By its place on the bus, since NVML ignores CUDA_VISIBLE_DEVICES.
    char place[32] = {};
    void* handle = nullptr;
    struct {
      unsigned long long total, free, used;
    } memory{};
    if (cudaDeviceGetPCIBusId(place, sizeof place, device) == cudaSuccess &&
        call("nvmlDeviceGetHandleByPciBusId_v2", place, &handle) &&
        call("nvmlDeviceGetMemoryInfo", handle, &memory))
      free[device] = memory.free;
  }
  call("nvmlShutdown");
  return free;
}

int emptiestGpu() {
  if (int count = 0; cudaGetDeviceCount(&count) != cudaSuccess || count < 2) return 0;
  const std::vector<size_t> free = freeBytesOfGpus();
  return static_cast<int>(std::ranges::max_element(free) - free.begin());
}

bool sharesHostMemory(int device) {
  int integrated = 0;
  throwOnError(cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, device), "starting");
  return integrated != 0;
}

size_t usableGpuBytes(int device, MemoryLimit limit) {
  requireGpu(device);
  size_t free = 0;
  size_t total = 0;
  throwOnError(cudaMemGetInfo(&free, &total), "starting");
  const auto share = static_cast<size_t>(static_cast<double>(free) * limit.share.value_or(7. / 8));
  if (!limit.bytes) return share;
  // What CUDA itself takes is mostly stacks for the threads of each multiprocessor.
  int multiprocessors = 0;
  throwOnError(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device), "starting");
  const size_t ofCuda = (size_t{160} + 3 * multiprocessors) << 20;
  return std::min(share, *limit.bytes - std::min(*limit.bytes, ofCuda));
}

}  // namespace cascade
