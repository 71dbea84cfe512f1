#pragma once

// What changed between the run that left a folder and the one that resumes it.

#include "trainer/folder/training_folder.hpp"
#include "trainer/model/finished_model.hpp"
#include "trainer/options/train_options.hpp"

namespace cascade {

/// Each flag that params.xml records, with its value.
std::vector<std::pair<std::string, std::string>> asFlags(const ModelParams& params);

/// Warns of each flag that was given and that the folder's params.xml overrides.
void reportOverriddenFlags(const TrainOptions& options, const ModelParams& saved);

/// Throws a UsageError unless the folder was started with this recipe, and with `base` as the model to
/// extend.
void requireSameMethod(const TrainOptions& options, const FinishedModel* base, const SavedRun& saved);

void reportChangedRecipe(const RecipeRecord& before, const RecipeRecord& now);

/// Warns of changed samples and counts.
void reportChangedInputs(const Checkpoint& before, const Checkpoint& now);

/// Where the negative stream goes on. With other backgrounds it is the start of the same pass.
StreamPosition resumePosition(const Checkpoint& before, Fingerprint backgrounds);

}  // namespace cascade
