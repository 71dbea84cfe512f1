#pragma once

#include <string>

#include "trainer/options/train_options.hpp"

namespace cascade {

/// Reads everything as training would, writes a contact sheet of the positives, and returns a report.
std::string checkInputs(const TrainOptions& given);

}  // namespace cascade
