#pragma once

#include <memory>
#include <string>

#include "trainer/boosting/feature_screen.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade {

/// The two parts of training that a device speeds up. Neither can change the model.
struct Backend {
  std::string description;
  std::unique_ptr<Scanner> scanner;
  std::unique_ptr<FeatureScreen> screen;
};

/// The machine's memory, of which the caches take fixed shares.
size_t hostMemoryBytes();

Backend makeCpuBackend(size_t featureBudgetBytes = hostMemoryBytes() / 3);

}  // namespace cascade
