#pragma once

#include <map>

#include "trainer/method/training_method.hpp"
#include "trainer/mining/dense_miner.hpp"
#include "trainer/recipe/held_out_check.hpp"
#include "trainer/recipe/recipe_data.hpp"

namespace cascade {

/// The method of the recipes. A stage follows from the inputs, the options and the stages before it, and from
/// nothing else, so a resumed run needs no state.
class RecipeTrainer final : public TrainingMethod {
 public:
  /// `hardNegatives` may be null. `cascade` has the model to extend, if any.
  RecipeTrainer(TrainingContext context, std::vector<ObjectPatch> objects, const ImageStore* hardNegatives,
                const Cascade& cascade);

  std::optional<StopReason> addStage(Cascade& cascade) override;
  void conclude(const Cascade& cascade) override;
  double lastRatio() const override { return lastRatio_; }

 private:
  struct Positives {
    WindowSet fitted;
    size_t drawn = 0;  ///< with those that earlier stages reject
    WindowSet unseen;  ///< of the held-out objects, for the threshold
  };

  ObjectPainter painterOf(const std::vector<ObjectPatch>& objects) const;
  Positives drawPositives(const FlatCascade& earlier, size_t stage) const;
  Stage boost(Positives positives, const WindowSet& negatives, const Cascade& cascade);
  /// Lowers the last stage's threshold until the added stages lose no more recall than they may. False if
  /// that leaves it next to nothing to reject.
  bool keepRecall(Cascade& cascade, const WindowSet& negatives);
  /// Whether the held-out images are better off without the last stage, which follows `earlier`.
  bool isOvertrained(const Cascade& cascade, const FlatCascade& earlier);
  HeldOutFigures figuresOf(const FlatCascade& cascade);

  TrainingContext context_;
  const ImageStore* hardNegatives_;
  RecipeData data_;
  DenseMiner miner_;
  WindowSet textures_;
  WindowFraming framing_;
  HeldOutCheck check_;
  std::map<size_t, HeldOutFigures> figures_;  ///< by the number of stages
  SampleTables samples_;
  SampleTables unseenPositives_;
  double lastRatio_ = 1;
};

}  // namespace cascade
