#pragma once

#include <memory>
#include <string>

#include "features/network/network_engine.hpp"
#include "trainer/boosting/feature_screen.hpp"
#include "trainer/detection/window_detector.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// The work that a device speeds up. None of it can change a result.
struct CascadeEngines {
  std::string description;
  std::unique_ptr<Scanner> scanner;
  std::unique_ptr<FeatureScreen> screen;
  DetectorMaker makeDetector;
  bool isGpu = false;
  size_t gpuBytes = 0;     ///< the most that it takes of the GPU's memory
  size_t sharedBytes = 0;  ///< the same, where that memory is the host's
  /// Frees what training has cached. Afterwards only detectors and networks work. May be empty.
  std::function<void()> dropCaches = {};
  NetworkHost withNetworks = hostOf(makeCpuNetworkEngine);
};

CascadeEngines makeCpuEngines(size_t featureBudgetBytes = SIZE_MAX);

}  // namespace cascade
