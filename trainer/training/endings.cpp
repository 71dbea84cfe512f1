#include "trainer/training/endings.hpp"

#include <spdlog/spdlog.h>

#include "features/base/errors.hpp"
#include "trainer/training/method/classic_trainer.hpp"

namespace cascade {

std::string explain(StopReason reason, const TrainingSettings& settings, double ratio) {
  switch (reason) {
    case StopReason::allStages: break;
    case StopReason::targetReached:
      return fmt::format(
          "the cascade passes {:g} of the background windows, which meets the target of {:g} for -numStages "
          "{}",
          ratio, targetRatio(settings.params.boosting, settings.stageCount), settings.stageCount);
    case StopReason::breakValue:
      return fmt::format(
          "the cascade passes {:g} of the background windows, which meets -acceptanceRatioBreakValue {:g}",
          ratio, settings.acceptanceRatioBreak);
    case StopReason::noNegatives:
      return "the cascade rejects every window of the backgrounds. More stages would need more background "
             "images";
    case StopReason::fewNegatives:
      return "the cascade passes too few windows of the backgrounds to learn from";
    case StopReason::noGain: return "another stage made the model no better on the held-out images";
    case StopReason::weakStage:
      return "another stage rejected almost none of the remaining negatives, or as many positives";
    case StopReason::budgetSpent:
      return fmt::format("another useful stage would cost more than --max-features-per-window {:g}",
                         settings.recipe.featureBudget);
    case StopReason::recallSpent:
      return fmt::format("another stage lost more than --max-recall-loss {:g} on the held-out objects",
                         settings.recipe.mostRecallLoss);
    case StopReason::noPositives: return "no positive sample passes the stages so far";
    case StopReason::noSplit:
      return "no feature tells the remaining positives from the negatives, or there are fewer than 11 "
             "samples";
  }
  return "it has all the stages that -numStages asks for";
}

void requireUsable(const Assessment& assessment, const std::filesystem::path& partial,
                   const TrainingSettings& settings, StopReason reason, const std::string& why) {
  if (assessment.flaw.empty()) return;
  // Added stages only improve on the model that the user brought.
  if (!settings.recipe.baseModel.empty()) return spdlog::warn("the extended model still {}", assessment.flaw);
  const bool cutShort = reason == StopReason::breakValue ||
                        (reason == StopReason::allStages && settings.givenFlags.contains("-numStages"));
  if (cutShort)
    return spdlog::warn("the model {}. It may need more stages than were asked for", assessment.flaw);
  throw GateFailure(
      "no usable model: it {}. Training ended because {}. No cascade.xml was written, and the stages are in "
      "{}. What would help most: {}",
      assessment.flaw, why, partial.string(), assessment.advice.front().text);
}

void logSuccess(const std::filesystem::path& model, const Cascade& cascade, size_t stagesBefore,
                StopReason reason, const std::string& why) {
  const size_t stages = cascade.stages.size();
  const std::string folder = model.parent_path().string();
  if (stagesBefore > stages) {
    spdlog::warn(
        "{} has more than -numStages {} stages, so nothing is left to train: the first ones are exported "
        "and all are kept. Use --restart to train from scratch",
        folder, stages);
  } else if (stagesBefore == stages) {
    spdlog::warn("nothing is left to train in {}. Use --restart to train from scratch", folder);
  }
  const std::string afterBase =
      cascade.base ? fmt::format(" after the {} of the model that it extends", cascade.base->stages.size())
                   : "";
  spdlog::log(reason == StopReason::noSplit ? spdlog::level::warn : spdlog::level::info,
              "success: {} has {} stage{}{}. Training ended because {}", model.string(), stages,
              stages == 1 ? "" : "s", afterBase, why);
}

}  // namespace cascade
