#pragma once

#include <optional>
#include <stdexcept>

#include "trainer/backend.hpp"

namespace cascade {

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

}  // namespace cascade
