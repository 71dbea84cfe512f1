#pragma once

#include <string>

#include "trainer/backend/runtime.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Reads everything as training would, writes a contact sheet of the positives, and returns a report.
std::string inputReport(const TrainingSettings& asked, const Runtime& runtime);

}  // namespace cascade
