#include "apps/train_cascade/json_log.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "trainer/training/folder/manifest.hpp"

namespace cascade {
namespace {

using Json = nlohmann::ordered_json;

const char* keyOf(StopReason reason) {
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

/// Null for those that the log leaves out.
struct AsJson {
  int64_t stage;

  Json ofStage(const char* name, const Json& figures = Json::object()) const {
    Json event{{"event", name}, {"stage", stage < 0 ? Json() : Json(stage)}};
    event.update(figures);
    return event;
  }

  Json operator()(const RunStarted& run) const {
    return {{"event", "start"},
            {"version", CASCADE_VERSION},
            {"folder", run.settings.folder.string()},
            {"options", modelFlags(run.settings)},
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
    event.update(assessment.json());
    return event;
  }
  Json operator()(RunStopped stopped) const {
    return {{"event", "stop"}, {"reason", keyOf(stopped.reason)}, {"stages", stopped.stageCount}};
  }
  Json operator()(const ModelChecked& checked) const { return {{"event", "checks"}, {"text", checked.text}}; }
};

}  // namespace

class JsonLog::Lines final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit Lines(const std::filesystem::path& path) : path_(path), file_(std::fopen(path.c_str(), "ae")) {
    if (!file_) throw failure();
    // Each line is then one write, which a kill cannot cut.
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);
  }

  bool write(Json event) {
    event["time"] = Seconds(std::chrono::system_clock::now().time_since_epoch()).count();
    const std::string line = event.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
    return std::fwrite(line.data(), line.size(), 1, file_.get()) == 1;
  }

  void require(Json event) {
    // A closed pipe is a request to stop, and no failure.
    if (!write(std::move(event)) && errno != EPIPE) throw failure();
  }

 private:
  Error failure() const { return Error("cannot write {}: {}", path_.string(), std::strerror(errno)); }

  void sink_it_(const spdlog::details::log_msg& message) override {
    write({{"event", fmt::to_string(spdlog::level::to_string_view(message.level))},
           {"text", fmt::to_string(message.payload)}});
  }
  void flush_() override {}

  std::filesystem::path path_;
  File file_;
};

void JsonLog::open(const std::filesystem::path& path) {
  lines_ = std::make_shared<Lines>(path);
  spdlog::default_logger()->sinks().push_back(lines_);
}

void JsonLog::add(const Event& event) {
  if (!lines_) return;
  if (const auto* run = std::get_if<RunStarted>(&event)) stage_ = static_cast<int64_t>(run->loadedStages) - 1;
  if (const auto* started = std::get_if<StageStarted>(&event)) stage_ = static_cast<int64_t>(started->stage);
  if (Json line = std::visit(AsJson{stage_}, event); !line.is_null()) lines_->require(std::move(line));
}

void JsonLog::add(const Timings& timings) {
  if (!lines_) return;
  lines_->require({{"event", "timings"},
                   {"decoding", timings.decoding.count()},
                   {"mining", timings.mining.count()},
                   {"evaluation", timings.evaluation.count()},
                   {"search", timings.search.count()},
                   {"saving", timings.saving.count()}});
}

void JsonLog::addExit(int code) {
  if (lines_) lines_->write({{"event", "exit"}, {"code", code}});
}

}  // namespace cascade
