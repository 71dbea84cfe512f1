#pragma once

#include "trainer/training/folder/resume.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade {

/// These two are as a checkpoint records them.
Fingerprint fingerprintOf(const WindowSet& samples);
uint64_t hardNegativesOf(const TrainingInputs& inputs);

/// Where a run begins: afresh, on a model to extend, or after the stages in its folder.
struct StartingPoint {
  /// Throws unless the options agree with what is there. It changes no file.
  StartingPoint(TrainingSettings given, const TrainingFolder& folder, const WeightClues& clues);

  /// The window, unless it is still to be chosen.
  std::optional<Size> fixedWindow() const;
  /// For the first new stage.
  Checkpoint checkpointFor(const TrainingInputs& inputs) const;

  TrainingSettings settings;  ///< with the folder's parameters in place of those given
  Cascade cascade;
  std::optional<SavedRun> saved;
  Changes overridden = {};  ///< flags that contradict the folder
};

}  // namespace cascade
