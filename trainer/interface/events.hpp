#pragma once

// What the library reports while it works. docs/batches.md has the same events as JSON.

#include <filesystem>
#include <functional>
#include <variant>

#include "features/base/diagnostics.hpp"
#include "trainer/interface/results.hpp"

namespace cascade {

/// Options' names with their values as text. A switch that is on has none.
using OptionValues = std::vector<std::pair<std::string, std::string>>;

struct RunStarted {
  std::filesystem::path folder;
  OptionValues options;  ///< those that decide the model, as they are in force
  std::string device;    ///< empty if the stages are only exported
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
struct MiningProgress {
  uint64_t scanned = 0;  ///< background windows that this stage's mining has scanned
  uint64_t planned = 0;  ///< and those that it will have scanned when the present stretch ends
};
struct NegativesTaken {
  size_t count = 0;
  double acceptanceRatio = 0;
};
struct FeaturesEvaluated {
  Seconds time;
};
/// How a stage does on its own samples, after one more tree.
struct StageRates {
  int treeCount = 0;
  float hitRate = 0;
  float falseAlarmRate = 0;
};
struct StageBoosted {};
struct StageSaved {
  Seconds sinceStart;
};
struct StageValidated {
  double recall = 0;
  double falsePerImage = 0;
  bool grouped = false;  ///< otherwise there were too many windows, and the figures are of those
};
/// What the detector makes of held-out pictures, at OpenCV's default settings.
struct HeldOutFigures {
  double recall = 0;
  double falsePerPicture = 0;
  double meanRecall = 0;  ///< over all settings of minNeighbors
};
/// Of a recipe's run. It is 0 once the stages are trained.
struct TimeLeft {
  Seconds time;
};
struct RunStopped {
  StopReason reason = StopReason::allStages;
  size_t stageCount = 0;
};
/// The run has a whole detector, and has saved it if it has a folder.
struct DetectorReady {
  std::filesystem::path folder;
  std::vector<std::string> labels;
  double minScore = 0;
  std::optional<HeldOutQuality> heldOut;  ///< at `minScore`, over all classes
};
/// What the checks after validation found, in words and tables.
struct ModelChecked {
  std::string text;
};

using Event = std::variant<Message, RunStarted, StageStarted, PositivesTaken, MiningProgress, NegativesTaken,
                           FeaturesEvaluated, StageRates, StageBoosted, StageSaved, StageValidated,
                           HeldOutFigures, TimeLeft, RunStopped, Assessment, DetectorReady, ModelChecked>;
using EventSink = std::function<void(const Event&)>;

}  // namespace cascade
