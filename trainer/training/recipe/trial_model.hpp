#pragma once

#include "trainer/training/recipe/length_judge.hpp"
#include "trainer/training/recipe/stage_trainer.hpp"

namespace cascade {

/// A model that is trained like the user's, but without the held-out images, so that they can measure it. It
/// reports nothing and saves nothing, and may be trained on any thread.
class TrialModel {
 public:
  TrialModel(const TrainingContext& run, TrainingSet set, const ModelParams& params, StageTables& tables);

  /// As in StageTrainer. They do nothing once the model has ended.
  void gatherSamples();
  void addStage();
  /// Adds stages up to that length, and has each judged. One that does harm is dropped, and ends the model.
  void growTo(size_t length, LengthJudge& judge);

  const Cascade& cascade() const { return cascade_; }
  bool wasOvertrained() const { return end_ == StopReason::noGain; }

 private:
  EventSink silence_ = [](const Event&) {};
  Timings timings_;
  TrainingContext context_;
  StageTrainer trainer_;
  Cascade cascade_;
  size_t judgedLength_ = 0;
  std::optional<StopReason> end_;
};

}  // namespace cascade
