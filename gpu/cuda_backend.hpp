#pragma once

#include <optional>
#include <stdexcept>

#include "trainer/backend.hpp"

struct CUstream_st;

namespace cascade {

class DeviceQueue;

class CudaError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The most GPU memory that each cache takes, in bytes. What does not fit is uploaded or computed again.
struct CudaBudget {
  size_t images = 0;
  size_t integrals = 0;
  size_t features = 0;
};

/// Throws CudaError if this GPU cannot be used. The default budget is a share of its free memory.
Backend makeCudaBackend(int device, std::optional<CudaBudget> budget = {});

/// Likewise. Without a stream it makes one of its own.
std::shared_ptr<DeviceQueue> makeCudaQueue(int device, std::optional<CUstream_st*> stream);

}  // namespace cascade
