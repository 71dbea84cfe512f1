#include "trainer/training/recipe/proposal_training.hpp"

#include "trainer/model/whole_detector.hpp"

namespace cascade {
namespace {

/// The share of the negatives that each stage passes at least. Where a picture has few windows, more can go
/// on.
double passRateFor(size_t windowCount, size_t stages, double rate) {
  constexpr double wanted = 1000;
  constexpr double laxest = 0.7;
  for (;; rate += 0.01) {
    auto passing = static_cast<double>(windowCount);
    for (size_t i = 0; i < stages; ++i) passing *= rate;
    if (passing >= wanted || rate >= laxest) return rate;
  }
}

/// Rounds the leaves to whole steps, and puts the threshold between two.
void roundForRanking(Stage& stage) {
  for (Tree& tree : stage.trees) {
    for (double& leaf : tree.leaves) leaf = std::round(leaf / rankStep) * rankStep;
  }
  stage.threshold = (std::floor(stage.threshold / rankStep) - 0.5F) * rankStep;
}

}  // namespace

std::optional<FinishedModel> trainProposals(const TrainingContext& run, TrainingSet set, double margin,
                                            size_t windowCount, StageTables& tables) {
  TrainingSettings settings = run.settings;
  RecipeSettings& recipe = settings.recipe;
  settings.acceptanceRatioBreak = -1;
  recipe.featureBudget = 1e6;
  recipe.stageGrowth = 1;
  // The pyramid is coarser than that of cascade.xml.
  recipe.variation.shift *= 1.1;
  recipe.variation.scale *= 1.3;
  recipe.variation.clutter *= 0.3;
  const EventSink silence = [](const Event&) {};
  Timings timings;
  const TrainingContext context{settings, run.pool, run.backgrounds, run.engines, run.budget,
                                silence,  timings,  run.stop,        {}};
  StageTrainer trainer(context, std::move(set), {.scale = static_cast<float>(margin)}, tables);
  Cascade cascade{settings.params, {}};
  const int first = recipe.whole.firstStageSize;
  const std::array sizes{first, 2 * first, 4 * first, 8 * first, 24 * first};
  const double hitRate = recipe.leastHitRate = recipe.whole.hitRate;
  recipe.passRate = passRateFor(windowCount, sizes.size(), recipe.whole.passRate);
  for (const int stumps : sizes) {
    recipe.firstStageSize = stumps;
    cascade.params.boosting = {
        .minHitRate = static_cast<float>(hitRate), .maxFalseAlarmRate = 1, .maxWeakCount = stumps};
    // A stage that is of no use is left out, and a longer one may yet be.
    trainer.addStage(cascade, silence);
  }
  if (cascade.stages.empty()) return std::nullopt;
  roundForRanking(cascade.stages.back());
  return finishedModel(cascade);
}

}  // namespace cascade
