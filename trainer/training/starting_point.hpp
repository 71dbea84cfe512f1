#pragma once

#include "trainer/training/folder/resume.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade {

/// As a checkpoint records it.
Fingerprint fingerprintOf(const WindowSet& samples);

/// Where a run begins: afresh, on a model to extend, or after the stages in its folder.
struct StartingPoint {
  /// Throws unless the options agree with what is there. It changes no file.
  StartingPoint(TrainingSettings given, const WeightClues& clues, const Log& log);

  /// The window, unless it is still to be chosen.
  std::optional<Size> fixedWindow() const;
  /// For the first new stage.
  Checkpoint checkpointFor(const TrainingInputs& inputs) const;

  TrainingSettings settings;  ///< with the folder's parameters in place of those given
  Cascade cascade;
  std::optional<SavedRun> saved;
  Changes overridden = {};  ///< options that contradict the folder
};

}  // namespace cascade
