#include "trainer/report/event_json.hpp"

#include "trainer/model/detector_json.hpp"
#include "trainer/training/folder/assessment_text.hpp"
#include "trainer/training/options/option_values.hpp"

namespace cascade {
namespace {

using Json = nlohmann::ordered_json;

struct AsJson {
  int64_t stage;

  Json ofStage(const char* name, const Json& figures = Json::object()) const {
    Json event{{"event", name}, {"stage", stage < 0 ? Json() : Json(stage)}};
    event.update(figures);
    return event;
  }

  Json operator()(const Message& message) const {
    constexpr std::array levels{"debug", "info", "warning"};
    return {{"event", levels.at(static_cast<size_t>(message.level))}, {"text", message.text}};
  }
  Json operator()(const RunStarted& run) const {
    return {{"event", "start"},
            {"version", CASCADE_VERSION},
            {"folder", run.folder.string()},
            {"options", asFlags(run.options)},
            {"device", run.device},
            {"features", run.featureCount},
            {"loaded_stages", run.loadedStages}};
  }
  Json operator()(StageStarted /*started*/) const { return ofStage("stage_start"); }
  Json operator()(PositivesTaken taken) const {
    return ofStage("positives", {{"count", taken.count}, {"consumed", taken.consumed}});
  }
  Json operator()(MiningProgress /*progress*/) const { return {}; }
  Json operator()(NegativesTaken taken) const {
    return ofStage("negatives", {{"count", taken.count}, {"acceptance_ratio", taken.acceptanceRatio}});
  }
  Json operator()(FeaturesEvaluated evaluated) const {
    return ofStage("features", {{"seconds", evaluated.time.count()}});
  }
  Json operator()(StageRates rates) const {
    return ofStage("rates", {{"trees", rates.treeCount},
                             {"hit_rate", rates.hitRate},
                             {"false_alarm_rate", rates.falseAlarmRate}});
  }
  Json operator()(StageBoosted /*boosted*/) const { return {}; }
  Json operator()(StageSaved saved) const {
    return ofStage("stage_saved", {{"seconds", saved.sinceStart.count()}});
  }
  Json operator()(StageValidated validated) const {
    return ofStage("validation", {{"recall", validated.recall},
                                  {"false_positives_per_image", validated.falsePerImage},
                                  {"grouped", validated.grouped}});
  }
  Json operator()(HeldOutFigures figures) const {
    return ofStage("held_out", {{"recall", figures.recall},
                                {"false_positives_per_image", figures.falsePerPicture},
                                {"mean_recall", figures.meanRecall}});
  }
  Json operator()(TimeLeft /*left*/) const { return {}; }
  Json operator()(const Assessment& assessment) const {
    Json event{{"event", "assessment"}};
    event.update(assessmentJson(assessment));
    return event;
  }
  Json operator()(const DetectorReady& detector) const {
    return {{"event", "detector"},
            {"labels", detector.labels},
            {"min_score", detector.minScore},
            {"held_out", heldOutJson(detector.heldOut)}};
  }
  Json operator()(RunStopped stopped) const {
    return {{"event", "stop"}, {"reason", stopKey(stopped.reason)}, {"stages", stopped.stageCount}};
  }
  Json operator()(const ModelChecked& checked) const { return {{"event", "checks"}, {"text", checked.text}}; }
};

}  // namespace

const char* stopKey(StopReason reason) {
  switch (reason) {
    case StopReason::allStages: break;
    case StopReason::targetReached: return "target_reached";
    case StopReason::breakValue: return "break_value";
    case StopReason::noNegatives: return "no_negatives";
    case StopReason::noPositives: return "no_positives";
    case StopReason::noSplit: return "no_split";
    case StopReason::fewNegatives: return "few_negatives";
    case StopReason::noGain: return "no_gain";
    case StopReason::weakStage: return "weak_stage";
    case StopReason::budgetSpent: return "budget_spent";
    case StopReason::recallSpent: return "recall_spent";
  }
  return "all_stages";
}

nlohmann::ordered_json EventJson::operator()(const Event& event) {
  if (const auto* run = std::get_if<RunStarted>(&event)) stage_ = static_cast<int64_t>(run->loadedStages) - 1;
  if (const auto* started = std::get_if<StageStarted>(&event)) stage_ = static_cast<int64_t>(started->stage);
  return std::visit(AsJson{stage_}, event);
}

}  // namespace cascade
