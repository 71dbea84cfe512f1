#pragma once

#include "trainer/backend/runtime.hpp"
#include "trainer/model.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// The work of the public `train`. With a folder, it returns once cascade.xml is written there.
TrainResult trainWith(const TrainingSettings& settings, Runtime& runtime);

/// Keeps the call's other outputs from the names that training uses in `folder`, which may be empty.
void reserveFolder(const std::filesystem::path& folder, OutputGuard& guard);

}  // namespace cascade
