#pragma once

#include <string>

#include "trainer/options/train_options.hpp"

namespace cascade {

/// What a run has to work with.
struct Means {
  bool gpu = false;
  size_t threads = 1;
  size_t codeBytes = SIZE_MAX;  ///< on the host
  size_t positivesOffered = SIZE_MAX;
  uint64_t backgroundPixels = 0;
  size_t loadedStages = 0;
};

/// Nothing for a short run. Otherwise its rough length, and the options that would shorten it.
std::string adviceOnLongRun(const TrainOptions& options, const Means& means);

}  // namespace cascade
