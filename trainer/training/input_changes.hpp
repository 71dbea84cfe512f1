#pragma once

#include "trainer/training/starting_point.hpp"

namespace cascade {

/// Compares a run's inputs and options with those that its folder records, so that an old model never passes
/// for one of new inputs.
class InputChanges {
 public:
  InputChanges(const StartingPoint& start, const Runtime& runtime)
      : start_(start), folder_(start.settings.given.folder), runtime_(runtime) {}

  /// For a run that may add stages, which can learn from other inputs. It warns of what changed, and returns
  /// that. Other positives are refused for a finished model, unless more stages are asked for.
  Changes beforeTraining(const TrainingInputs& inputs) const;

  /// For a run that adds none, and so refuses any change. It may do without inputs that are gone.
  void beforeExport(const std::function<Positives&()>& readPositives,
                    const std::function<TrainingInputs&()>& readInputs) const;

  [[noreturn]] void refuse(const Changes& changes) const;

 private:
  Changes changedPositives(const Crops& positives, const SavedRun& saved, const Checkpoint& before) const;
  Changes otherChanges(const TrainingInputs& inputs, const SavedRun& saved, const Checkpoint& before) const;

  const StartingPoint& start_;
  TrainingFolder folder_;
  const Runtime& runtime_;
};

}  // namespace cascade
