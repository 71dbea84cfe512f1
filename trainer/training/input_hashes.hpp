#pragma once

#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Two lines: a hash of the options and files that decide the model, and one of the set to validate on.
/// Sweeps store them to tell what must be trained again, so a release changes them only where the model
/// changes.
std::string inputHashes(const TrainingSettings& settings);

}  // namespace cascade
