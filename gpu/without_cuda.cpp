#include "gpu/cuda_backend.hpp"

namespace cascade {

Backend makeCudaBackend(int /*device*/, std::optional<CudaBudget> /*budget*/) {
  throw CudaError("this build has no CUDA");
}

}  // namespace cascade
