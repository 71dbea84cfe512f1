#pragma once

#include <chrono>
#include <functional>
#include <variant>

#include "trainer/boosting/stage_booster.hpp"
#include "trainer/mining/negative_miner.hpp"
#include "trainer/training/options/settings.hpp"
#include "trainer/validation/assessment.hpp"
#include "trainer/validation/stage_figures.hpp"

namespace cascade {

using Seconds = std::chrono::duration<double>;

enum class StopReason : uint8_t {
  allStages,
  targetReached,  ///< negatives pass no more often than all the stages together were to let them
  breakValue,
  noNegatives,  ///< no window of the backgrounds passes
  noPositives,
  noSplit,
  fewNegatives,  ///< these end only recipes
  noGain,
  weakStage,
  budgetSpent,
  recallSpent,
};

struct RunStarted {
  const TrainingSettings& settings;
  const ModelParams& params;  ///< those in force
  bool paramsFromFolder = false;
  int64_t featureCount = 0;
  size_t loadedStages = 0;
};
struct StageStarted {
  size_t stage = 0;
};
struct PositivesTaken {
  size_t count = 0;
  size_t consumed = 0;
};
struct NegativesTaken {
  size_t count = 0;
  double acceptanceRatio = 0;
};
struct FeaturesEvaluated {
  Seconds time;
};
struct StageBoosted {};
struct StageSaved {
  Seconds sinceStart;
};
/// What the detector makes of held-out pictures, at OpenCV's default settings.
struct HeldOutFigures {
  double recall = 0;
  double falsePerPicture = 0;
  double meanRecall = 0;  ///< as Curve has it, over all settings of minNeighbors
};
/// Of a recipe's run. It is 0 once the stages are trained.
struct TimeLeft {
  Seconds time;
};
struct RunStopped {
  StopReason reason = StopReason::allStages;
  size_t stageCount = 0;
};
/// What the checks after validation found, in words and tables.
struct ModelChecked {
  std::string text;
};

using Event = std::variant<RunStarted, StageStarted, PositivesTaken, MiningProgress, NegativesTaken,
                           FeaturesEvaluated, StageRates, StageBoosted, StageSaved, StageValidated,
                           HeldOutFigures, TimeLeft, RunStopped, Assessment, ModelChecked>;

/// Called on the thread that trains.
using EventSink = std::function<void(const Event&)>;

}  // namespace cascade
