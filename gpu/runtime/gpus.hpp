#pragma once

#include <stdexcept>
#include <vector>

#include "trainer/backend/memory_limit.hpp"

namespace cascade {

class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine or the build has none, as against one that fails.
class NoGpu : public CudaError {
 public:
  using CudaError::CudaError;
};

class CudaOutOfMemory : public CudaError {
 public:
  using CudaError::CudaError;
};

/// The free memory of each visible GPU, or 0 where that cannot be found out.
std::vector<size_t> freeBytesOfGpus();
/// The number of the GPU with most free memory, or 0.
int emptiestGpu();

/// Whether the GPU has no memory but the host's, as in a Jetson.
bool sharesHostMemory(int device);

/// How much of the GPU's free memory the caches may take. Throws CudaError if this GPU cannot be used.
size_t usableGpuBytes(int device, MemoryLimit limit);

}  // namespace cascade
