#pragma once

#include <stdexcept>
#include <vector>

#include "trainer/backend/memory_limit.hpp"

namespace cascade {

class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class CudaOutOfMemory : public CudaError {
 public:
  using CudaError::CudaError;
};

/// For each visible GPU; 0 if that cannot be told.
std::vector<size_t> freeBytesOfGpus();
/// The one with most free memory, or 0.
int emptiestGpu();

/// Whether the GPU has no memory but the host's, as in a Jetson.
bool sharesHostMemory(int device);

/// What the caches may have of its free memory. Throws CudaError if this GPU cannot be used.
size_t usableGpuBytes(int device, MemoryLimit limit);

}  // namespace cascade
