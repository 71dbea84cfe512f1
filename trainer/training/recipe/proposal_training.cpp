#include "trainer/training/recipe/proposal_training.hpp"

#include "trainer/model/whole_detector.hpp"
#include "trainer/refiner/tuned.hpp"

namespace cascade {
namespace {

/// The share of the negatives that each stage passes at least. Where a picture has few windows, more can go on.
double passRateFor(size_t windowCount, size_t stages, double rate) {
  const double wanted = TUNED(WANTED, 1000);
  for (;; rate += 0.01) {
    auto passing = static_cast<double>(windowCount);
    for (size_t i = 0; i < stages; ++i) passing *= rate;
    if (passing >= wanted || rate >= 0.7) return rate;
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

std::optional<FinishedModel> trainProposals(const TrainingContext& run, TrainingSet set, double margin, size_t windowCount,
                                            StageTables& tables) {
  TrainingSettings settings = run.settings;
  RecipeSettings& recipe = settings.recipe;
  settings.acceptanceRatioBreak = -1;
  recipe.featureBudget = 1e6;
  recipe.stageGrowth = 1;
  // The pyramid is coarser than that of cascade.xml.
  recipe.variation.shift *= TUNED(PSHIFT, 1.1);
  recipe.variation.scale *= TUNED(PSCALE, 1.3);
  recipe.variation.clutter *= TUNED(PCLUTTER, 0.3);
  const EventSink silence = [](const Event&) {};
  Timings timings;
  const TrainingContext context{settings, run.pool, run.backgrounds, run.engines, run.budget,
                                silence,  timings,  run.stop,        {}};
  StageTrainer trainer(context, std::move(set), {.scale = static_cast<float>(margin)}, tables);
  Cascade cascade{settings.params, {}};
  const int f = TUNED(PFIRST, recipe.whole.firstStageSize);
  const std::array sizes{f, 2 * f, 4 * f, 8 * f, int(TUNED(RANKER, 24 * f))};
  const double hitRate = recipe.leastHitRate = TUNED(PHIT, recipe.whole.hitRate);
  recipe.passRate = passRateFor(windowCount, sizes.size(), TUNED(PPASS, recipe.whole.passRate));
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
