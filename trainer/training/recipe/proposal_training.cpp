#include "trainer/training/recipe/proposal_training.hpp"

#include "trainer/model/whole_detector.hpp"
#include "trainer/refiner/tuned.hpp"

namespace cascade {
namespace {

/// A stage keeps both shares, of the positives and of the negatives.
struct ProposalStage {
  int stumps;
  double hitRate;
  double passRate;
};

/// Rounds the leaves to whole steps, and puts the threshold between two.
void roundForRanking(Stage& stage) {
  for (Tree& tree : stage.trees) {
    for (double& leaf : tree.leaves) leaf = std::round(leaf / rankStep) * rankStep;
  }
  stage.threshold = (std::floor(stage.threshold / rankStep) - 0.5F) * rankStep;
}

}  // namespace

std::optional<FinishedModel> trainProposals(const TrainingContext& run, TrainingSet set, double margin,
                                            StageTables& tables) {
  TrainingSettings settings = run.settings;
  RecipeSettings& recipe = settings.recipe;
  settings.acceptanceRatioBreak = -1;
  recipe.featureBudget = 1e6;
  recipe.stageGrowth = 1;
  // The pyramid is coarser than that of cascade.xml.
  recipe.variation.shift *= TUNED(PSHIFT, 1.4);
  recipe.variation.scale *= TUNED(PSCALE, 1.3);
  recipe.variation.clutter *= TUNED(PCLUTTER, 1);
  const EventSink silence = [](const Event&) {};
  Timings timings;
  const TrainingContext context{settings, run.pool, run.backgrounds, run.engines, run.budget,
                                silence,  timings,  run.stop,        {}};
  StageTrainer trainer(context, std::move(set), {.scale = static_cast<float>(margin)}, tables);
  Cascade cascade{settings.params, {}};
  const double h = TUNED(PHIT, 0.97), p = TUNED(PPASS, 0.25);
  const int f = TUNED(PFIRST, 8);
  for (const auto& [stumps, hitRate, passRate] : {ProposalStage{f, h, p},
                                                  {2 * f, h, p},
                                                  {4 * f, h, p},
                                                  {8 * f, h, p},
                                                  {int(TUNED(RANKER, 256)), h, TUNED(RPASS, 0.3)}}) {
    recipe.firstStageSize = stumps;
    recipe.passRate = passRate;
    recipe.leastHitRate = hitRate;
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
