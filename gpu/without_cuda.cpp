#include "gpu/cuda_backend.hpp"

namespace cascade {

Backend makeCudaBackend(int /*device*/, std::optional<CudaBudget> /*budget*/) {
  throw CudaError("this build has no CUDA");
}

std::shared_ptr<DeviceQueue> makeCudaQueue(int /*device*/, std::optional<CUstream_st*> /*stream*/) {
  throw CudaError("this build has no CUDA");
}

}  // namespace cascade
