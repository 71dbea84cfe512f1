#pragma once

#include "trainer/model/whole_detector.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Completes "Training ended because". `ratio` is the last acceptance ratio.
std::string explain(StopReason reason, const TrainingSettings& settings, double ratio);

/// Throws a GateFailure if the model is of no use. Where the user's options cut training short, or extend a
/// model, or where the whole detector is of use, it only warns. `whole` may be null.
void requireUsable(const Assessment& assessment, const WholeDetector* whole,
                   const std::filesystem::path& partial, const TrainingSettings& settings, StopReason reason,
                   const std::string& why, const Log& log);

/// `stagesBefore` is how many the folder had when the run began. Without a folder, the paths are empty.
void logSuccess(const std::filesystem::path& model, const Cascade& cascade, size_t stagesBefore,
                StopReason reason, const std::string& why, const Log& log);

}  // namespace cascade
