#pragma once

#include <functional>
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
  std::function<std::unique_ptr<Detector>(const FlatCascade&)> makeDetector;
};

/// The machine's memory, of which the caches take fixed shares.
size_t hostMemoryBytes();

Backend makeCpuBackend(size_t featureBudgetBytes = hostMemoryBytes() / 3);

}  // namespace cascade
