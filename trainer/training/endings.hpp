#pragma once

#include "trainer/training/method/events.hpp"

namespace cascade {

/// Completes "Training ended because". `ratio` is the last acceptance ratio.
std::string explain(StopReason reason, const TrainingSettings& settings, double ratio);

/// Throws a GateFailure if the model is of no use. Where the user's flags cut training short, or extend a
/// model, it only warns.
void requireUsable(const Assessment& assessment, const std::filesystem::path& partial,
                   const TrainingSettings& settings, StopReason reason, const std::string& why);

/// `stagesBefore` is how many the folder had when the run began.
void logSuccess(const std::filesystem::path& model, const Cascade& cascade, size_t stagesBefore,
                StopReason reason, const std::string& why);

}  // namespace cascade
