#pragma once

// What changed between the run that left a folder and the one that resumes it.

#include "trainer/model/cascade.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Each says what differs, as a clause for a message.
using Changes = std::vector<std::string>;

/// The options that were given, and that the folder's params.xml overrides. It warns of each.
Changes overriddenOptions(const TrainingSettings& settings, const ModelParams& saved, const Log& log);

/// Throws a UsageError unless the folder was started with this recipe, and with `base` as the model to
/// extend.
void requireSameMethod(const TrainingSettings& settings, const FinishedModel* base, const SavedRun& saved);

Changes changedRecipe(const RecipeRecord& before, const RecipeRecord& now);
Changes changedSamples(std::string_view what, Fingerprint before, Fingerprint now);
Changes changedCount(std::string_view name, int before, int now);

/// Where the negative stream goes on. With other backgrounds it is the start of the same pass.
StreamPosition resumePosition(const Checkpoint& before, Fingerprint backgrounds);

}  // namespace cascade
