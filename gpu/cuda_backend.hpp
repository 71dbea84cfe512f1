#pragma once

#include <optional>
#include <stdexcept>

#include "trainer/backend.hpp"
#include "trainer/memory_limit.hpp"

struct CUstream_st;

namespace cascade {

class DeviceQueue;

class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class CudaOutOfMemory : public CudaError {
 public:
  using CudaError::CudaError;
};

/// The most GPU memory that each cache takes, in bytes. What does not fit is uploaded or computed again.
struct CudaBudget {
  size_t images = 0;
  size_t integrals = 0;
  size_t features = 0;

  /// Shares that leave room for the lists of hits, and for detectors.
  static CudaBudget within(size_t bytes) {
    constexpr size_t integralsThatFillAnyGpu = 512 << 20;
    return {bytes / 6, std::min(bytes / 12, integralsThatFillAnyGpu), bytes / 16 * 9};
  }
};

/// For each visible GPU; 0 if that cannot be told.
std::vector<size_t> freeBytesOfGpus();
/// The one with most free memory, or 0.
int emptiestGpu();

/// What the caches may have of its free memory. Throws CudaError if this GPU cannot be used.
size_t usableGpuBytes(int device, MemoryLimit limit);

/// Likewise.
Backend makeCudaBackend(int device, CudaBudget budget);

/// Without a stream it makes one of its own.
std::shared_ptr<DeviceQueue> makeCudaQueue(int device, std::optional<CUstream_st*> stream);

}  // namespace cascade
