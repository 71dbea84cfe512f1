#pragma once

#include "trainer/backend.hpp"
#include "trainer/events.hpp"
#include "trainer/validation/validation_set.hpp"

namespace cascade {

/// Just the recall and the false positives of a cascade in training, which may still pass most windows.
StageValidated checkStage(const FlatCascade& cascade, const ValidationSet& set, const Backend& backend,
                          const std::stop_token& stop);

}  // namespace cascade
