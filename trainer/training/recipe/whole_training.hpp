#pragma once

#include "trainer/training/recipe/stage_trainer.hpp"
#include "trainer/training/whole/scene_loading.hpp"

namespace cascade {

/// A hash of all that a whole detector follows from.
std::string sourceOfWhole(const TrainingSettings& settings, const WholeInputs& inputs);

/// Trains the cascade of proposals on `set`, and then the refiner. Null if no cascade can be trained.
std::shared_ptr<WholeDetector> trainWholeDetector(const TrainingContext& context, const WholeInputs& inputs,
                                                  TrainingSet set, StageTables& tables);

}  // namespace cascade
