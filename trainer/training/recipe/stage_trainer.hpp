#pragma once

#include "trainer/mining/dense_miner.hpp"
#include "trainer/training/method/training_method.hpp"
#include "trainer/training/recipe/feature_budget.hpp"
#include "trainer/training/recipe/recipe_data.hpp"

namespace cascade {

/// A stage's samples, ready for boosting. They are large, so the trainers of one run share them.
struct StageTables {
  explicit StageTables(const FeaturePool& pool) : samples(pool), unseenPositives(pool) {}

  SampleTables samples;
  SampleTables unseenPositives;
};

/// The stages before it are not asked.
size_t countPassingLastStage(const FlatCascade& cascade, const WindowSet& windows);

/// Trains one model's stages on a set: draws positives, mines negatives and boosts. A stage follows from the
/// set, the options and the stages before it, and from nothing else, so a resumed run needs no state.
class StageTrainer {
 public:
  /// `context` and `tables` must outlive this.
  StageTrainer(const TrainingContext& context, TrainingSet set, WindowPlacement placement,
               StageTables& tables);

  /// Appends a stage to `cascade`, or says why there is none. Each call's cascade must extend that of the
  /// call before.
  std::optional<StopReason> addStage(Cascade& cascade, const EventSink& emit);
  /// Does the first half of the next `addStage` ahead of it. It leaves the tables and the screen alone, so
  /// another trainer may boost meanwhile.
  void gatherSamples(const Cascade& cascade, const EventSink& emit);

  const TrainingSet& set() const { return set_; }
  /// Some thousand windows of the backgrounds, whatever a cascade would say of them.
  const WindowSet& textures() const { return textures_; }
  ObjectPainter painterOf(const std::vector<ObjectPatch>& objects) const;
  /// These two are of the last time that negatives were mined.
  double lastRatio() const { return lastRatio_; }
  const WindowSet& lastNegatives() const { return negatives_; }
  /// The share of the negative windows that pass the whole cascade.
  double passingShare(const FlatCascade& cascade);

 private:
  struct Positives {
    WindowSet fitted;
    size_t drawn = 0;  ///< with those that earlier stages reject
    WindowSet unseen;  ///< for the threshold
  };

  /// What the next stage is boosted on, besides `negatives_`, unless there is a reason to stop.
  struct Gathered {
    std::optional<StopReason> end = {};
    StageGoal goal = {};
    Positives positives = {};
    WindowSet testNegatives = {};  ///< to try the stage on
  };

  Gathered gather(const Cascade& cascade, const EventSink& emit);
  Positives drawPositives(const FlatCascade& earlier, size_t stage) const;
  StageGoal goalFor(const Cascade& cascade);
  BoostedStage boost(Positives positives, const StageGoal& goal, size_t stage, const EventSink& emit);

  const TrainingContext& context_;
  TrainingSet set_;
  WindowPlacement placement_;
  StageTables& tables_;
  DenseMiner miner_;
  WindowSet textures_;
  FeatureBudget budget_;
  std::optional<Gathered> gathered_;
  WindowSet negatives_;
  double lastRatio_ = 1;
};

}  // namespace cascade
