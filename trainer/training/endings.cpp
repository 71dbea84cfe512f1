#include "trainer/training/endings.hpp"

#include "features/base/errors.hpp"
#include "trainer/training/method/classic_trainer.hpp"
#include "trainer/training/recipe/diagnosis.hpp"

namespace cascade {

std::string explain(StopReason reason, const TrainingSettings& settings, double ratio) {
  switch (reason) {
    case StopReason::allStages: break;
    case StopReason::targetReached:
      return fmt::format(
          "the cascade passes {:g} of the background windows, which meets the target of {:g} for "
          "`num_stages` {}",
          ratio, targetRatio(settings.params.boosting, settings.stageCount), settings.stageCount);
    case StopReason::breakValue:
      return fmt::format(
          "the cascade passes {:g} of the background windows, which meets `acceptance_ratio_break_value` "
          "{:g}",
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
      return fmt::format("another useful stage would cost more than `max_features_per_window` {:g}",
                         settings.recipe.featureBudget);
    case StopReason::recallSpent:
      return fmt::format("another stage lost more than `max_recall_loss` {:g} on the held-out objects",
                         settings.recipe.mostRecallLoss);
    case StopReason::noPositives: return "no positive sample passes the stages so far";
    case StopReason::noSplit:
      return "no feature tells the remaining positives from the negatives, or there are fewer than 11 "
             "samples";
  }
  return "it has all the stages that `num_stages` asks for";
}

void requireUsable(const Assessment& assessment, const WholeDetector* whole,
                   const std::filesystem::path& partial, const TrainingSettings& settings, StopReason reason,
                   const std::string& why, const Log& log) {
  const std::optional<HeldOutQuality> quality = whole == nullptr ? std::nullopt : whole->heldOut;
  const bool wholeIsOfUse =
      quality && (quality->pictures > 0 ? quality->averagePrecision : quality->recall) >= uselessBelow;
  if (assessment.flaw.empty()) {
    if (quality && !wholeIsOfUse) {
      log.warn(
          "the whole detector is of no use on the held-out objects, though the cascade alone is. Give it "
          "more `refiner_steps`, or run cascade.xml in place of the folder");
    }
    return;
  }
  if (wholeIsOfUse) return log.warn("use the whole detector: the cascade alone {}", assessment.flaw);
  // Added stages only improve on the model that the user brought.
  if (!settings.given.extend.empty()) return log.warn("the extended model still {}", assessment.flaw);
  const bool cutShort =
      reason == StopReason::breakValue || (reason == StopReason::allStages && !settings.choosesLength);
  if (cutShort) return log.warn("the model {}. It may need more stages than were asked for", assessment.flaw);
  const std::string kept =
      partial.empty() ? "" : " No cascade.xml was written, and the stages are in " + partial.string() + ".";
  throw GateFailure("no usable model: it {}. Training ended because {}.{} What would help most: {}",
                    assessment.flaw, why, kept, assessment.advice.front().text);
}

void logSuccess(const std::filesystem::path& model, const Cascade& cascade, size_t stagesBefore,
                StopReason reason, const std::string& why, const Log& log) {
  const size_t stages = cascade.stages.size();
  const std::string folder = model.parent_path().string();
  if (stagesBefore > stages) {
    log.warn(
        "{} has more than `num_stages` {} stages, so nothing is left to train: the first ones are exported "
        "and all are kept. Use `restart` to train from scratch",
        folder, stages);
  } else if (stagesBefore == stages) {
    log.warn("nothing is left to train in {}. Use `restart` to train from scratch", folder);
  }
  const std::string afterBase =
      cascade.base ? fmt::format(" after the {} of the model that it extends", cascade.base->stages.size())
                   : "";
  log.at(reason == StopReason::noSplit ? LogLevel::warning : LogLevel::info,
         "success: {} has {} stage{}{}. Training ended because {}",
         model.empty() ? "the model" : model.string(), stages, stages == 1 ? "" : "s", afterBase, why);
}

}  // namespace cascade
