#pragma once

// Adding stages to a model that something else trained.

#include "trainer/training/recipe/held_out_set.hpp"
#include "trainer/training/recipe/stage_trainer.hpp"

namespace cascade {

/// The options' settings, with the model's window and kind of features. Throws if an option contradicts
/// those.
ModelParams paramsToExtend(const FinishedModel& base, const TrainingSettings& settings);

/// Where the model's window lies on the objects. Another trainer's model frames them in its own way, and the
/// added stages must accept the windows that it finds. Throws if it finds next to none of them.
WindowPlacement findPlacement(const FlatCascade& base, std::span<const ObjectPatch> objects,
                              const TrainingContext& context);

/// Keeps the added stages from losing more of the first model's recall than they may.
class RecallGuard {
 public:
  /// The model's window need not lie as the labels' boxes do, so recall is measured on painted `scenes`.
  RecallGuard(const TrainingContext& context, std::unique_ptr<HeldOutSet> scenes, const FinishedModel& base);

  /// Lowers the last stage's threshold as far as that needs. False if it then rejects next to none of the
  /// `negatives` that it was trained on.
  bool keepRecall(Cascade& cascade, const WindowSet& negatives);
  /// Logs the recall, and the false alarms in the hard negatives if there are any, before and after.
  void report(const Cascade& cascade, const ImageStore* hardNegatives) const;

 private:
  const TrainingContext& context_;
  std::unique_ptr<HeldOutSet> scenes_;
  double baseRecall_ = 0;
};

}  // namespace cascade
