#include "gpu/cascade/cuda_engines.hpp"
#include "gpu/features/make_cuda_queue.hpp"

namespace cascade {

std::vector<size_t> freeBytesOfGpus() { return {}; }
int emptiestGpu() { return 0; }

bool sharesHostMemory(int /*device*/) { return false; }

size_t usableGpuBytes(int /*device*/, MemoryLimit /*limit*/) { throw NoGpu("this build has no CUDA"); }

CascadeEngines makeCudaEngines(int /*device*/, CudaBudget /*budget*/) {
  throw NoGpu("this build has no CUDA");
}

std::shared_ptr<DeviceQueue> makeCudaQueue(int /*device*/, std::optional<CUstream_st*> /*stream*/) {
  throw NoGpu("this build has no CUDA");
}

}  // namespace cascade
