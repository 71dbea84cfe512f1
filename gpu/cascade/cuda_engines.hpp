#pragma once

#include <memory>

#include "gpu/runtime/gpus.hpp"
#include "trainer/backend/cascade_engines.hpp"

namespace cascade {

/// The most GPU memory that each cache takes, in bytes. What does not fit is uploaded or computed again.
struct CudaBudget {
  size_t images = 0;
  size_t integrals = 0;
  size_t features = 0;
  size_t hits = SIZE_MAX;  ///< for the scanner's list, and as much for a detector's

  /// Divides `bytes` among the caches, and leaves room for a detector's integral images.
  static CudaBudget within(size_t bytes) {
    constexpr size_t integralsThatFillAnyGpu = 512 << 20;
    return {bytes / 6, std::min(bytes / 12, integralsThatFillAnyGpu), bytes / 16 * 9, bytes / 32};
  }
};

/// Throws CudaError if this GPU cannot be used.
CascadeEngines makeCudaEngines(int device, CudaBudget budget);

std::unique_ptr<Scanner> makeCudaScanner(int device, CudaBudget budget);

/// The GPU's screen. It caches feature values up to `budgetBytes`, and recomputes the rest in each survey.
std::unique_ptr<FeatureScreen> makeCudaScreen(int device, size_t budgetBytes);

std::unique_ptr<WindowDetector> makeCudaDetector(int device, CudaBudget budget, const FlatCascade& cascade);

std::unique_ptr<NetworkEngine> makeCudaNetworkEngine(int device);

}  // namespace cascade
