#pragma once

#include "trainer/boosting/stage_booster.hpp"
#include "trainer/training/method/training_method.hpp"

namespace cascade {

/// The acceptance ratio that all the stages together are to reach.
double targetRatio(const BoostParams& params, int stageCount);

/// The method of opencv_traincascade.
class ClassicTrainer final : public TrainingMethod {
 public:
  /// Goes on where `start` says.
  ClassicTrainer(TrainingContext context, WindowSet positives, const Checkpoint& start);

  std::optional<StopReason> addStage(Cascade& cascade) override;
  void record(Checkpoint& checkpoint) const override;
  double lastRatio() const override { return lastRatio_; }

 private:
  WindowSet takePositives(const FlatCascade& earlier);
  MinedNegatives takeNegatives(const FlatCascade& earlier, const BoostParams& params);
  void reportRepeats(const MinedNegatives& mined, size_t stage);
  Stage boost(const WindowSet& samples, size_t positiveCount, const Cascade& cascade);

  TrainingContext context_;
  WindowSet positives_;
  NegativeStream stream_;
  NegativeMiner miner_;
  SampleTables tables_;
  double lastRatio_;
  bool reportedFewPositives_ = false;
  bool reportedRepeats_ = false;
};

}  // namespace cascade
