#pragma once

#include <memory>
#include <string>

#include "trainer/boosting/feature_screen.hpp"
#include "trainer/detection/detector.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// The work that a device speeds up. None of it can change a result.
struct Backend {
  std::string description;
  std::unique_ptr<Scanner> scanner;
  std::unique_ptr<FeatureScreen> screen;
  DetectorMaker makeDetector;
  bool isGpu = false;
};

Backend makeCpuBackend(size_t featureBudgetBytes = SIZE_MAX);

}  // namespace cascade
