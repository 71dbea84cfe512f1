#include "trainer/training/recipe/trial_model.hpp"

namespace cascade {

TrialModel::TrialModel(const TrainingContext& run, TrainingSet set, const ModelParams& params,
                       StageTables& tables)
    : context_{run.settings, run.pool, run.backgrounds, run.engines, run.budget,
               silence_,     timings_, run.stop,        {}},
      trainer_(context_, std::move(set), {}, tables),
      cascade_{params, {}} {}

void TrialModel::gatherSamples() {
  if (!end_) trainer_.gatherSamples(cascade_, silence_);
}

void TrialModel::addStage() {
  if (!end_) end_ = trainer_.addStage(cascade_, silence_);
}

void TrialModel::growTo(size_t length, LengthJudge& judge) {
  for (; judgedLength_ < length; ++judgedLength_) {
    if (cascade_.stages.size() == judgedLength_) addStage();
    if (end_) return;
    if (judge.approves(finishedModel(cascade_))) continue;
    cascade_.stages.pop_back();
    end_ = StopReason::noGain;
  }
}

}  // namespace cascade
