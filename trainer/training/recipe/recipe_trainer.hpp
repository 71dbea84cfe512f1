#pragma once

#include "trainer/training/method/time_estimate.hpp"
#include "trainer/training/recipe/diagnosis.hpp"
#include "trainer/training/recipe/extension.hpp"
#include "trainer/training/recipe/trial_model.hpp"

namespace cascade {

/// The method of the recipes: it adds stages while they make the model better on held-out images.
///
/// Where objects are scarce the model needs them all. A trial model is then trained in step with it, without
/// the held-out images, and is measured in its place.
class RecipeTrainer final : public TrainingMethod {
 public:
  /// `hardNegatives` may be null. `cascade` has the model to extend, if any.
  RecipeTrainer(TrainingContext context, std::vector<ObjectPatch> objects, const ImageStore* hardNegatives,
                const Cascade& cascade, const RunResources& resources);

  std::optional<StopReason> addStage(Cascade& cascade) override;
  void record(Checkpoint& checkpoint) const override;
  void describeIn(const TrainingFolder& folder, const Cascade& cascade) const override;
  std::optional<Assessment> conclude(const Cascade& cascade, StopReason reason) override;
  std::shared_ptr<const WholeDetector> trainWhole(std::shared_ptr<const WholeDetector> earlier) override;
  double lastRatio() const override { return trainer_.lastRatio(); }

 private:
  /// Whether these options and inputs give the cascade's first stage.
  bool couldHaveBegun(const Cascade& cascade);
  std::unique_ptr<HeldOutSet> heldOutScenes(const Variation& variation) const;
  std::optional<StopReason> addStageBesideTrial(Cascade& cascade);
  /// Drops the last stage, and says why, if the held-out images are better off without it.
  std::optional<StopReason> judgeLastStage(Cascade& cascade);
  Evidence evidenceOn(const Cascade& cascade, StopReason reason);

  TrainingContext context_;
  const ImageStore* hardNegatives_;
  RecipeClock clock_;
  RecipeData data_;
  bool trainsOnHeldOut_;
  /// Of a model to extend, or of other options or inputs. No trial model is like them, and nothing is held
  /// out from them.
  bool hasForeignStages_ = false;
  StageTables tables_;
  StageTrainer trainer_;
  std::unique_ptr<TrialModel> trial_;
  std::unique_ptr<HeldOutSet> heldOut_;  ///< null if too few objects are held out
  std::unique_ptr<LengthJudge> lengths_;
  std::unique_ptr<RecallGuard> recall_;  ///< only when a model is extended
};

}  // namespace cascade
