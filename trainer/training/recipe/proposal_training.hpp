#pragma once

#include "trainer/training/recipe/stage_trainer.hpp"

namespace cascade {

/// Trains a whole detector's cascade: a few lax stages, and a long one that ranks the windows that are left.
/// Its window is `margin` times as wide and high as the object, and a usual picture has `windowCount` of
/// them. Nothing if not even one stage is of use.
std::optional<FinishedModel> trainProposals(const TrainingContext& run, TrainingSet set, double margin,
                                            size_t windowCount, StageTables& tables);

}  // namespace cascade
