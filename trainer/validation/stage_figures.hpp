#pragma once

#include "trainer/backend/cascade_engines.hpp"
#include "trainer/validation/validation_set.hpp"

namespace cascade {

struct StageValidated {
  double recall = 0;
  double falsePerImage = 0;
  bool grouped = false;  ///< otherwise there were too many windows, and the figures are of those
};

/// Just the recall and the false positives of a cascade in training, which may still pass most windows.
StageValidated measureStage(const FlatCascade& cascade, const ValidationSet& set,
                            const CascadeEngines& engines, const std::stop_token& stop);

}  // namespace cascade
