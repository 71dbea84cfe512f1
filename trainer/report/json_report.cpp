#include "trainer/report/json_report.hpp"

#include <nlohmann/json.hpp>

namespace cascade {
namespace {

using ReportJson = nlohmann::ordered_json;

ReportJson withPoint(ReportJson json, const CurvePoint& point) {
  json.update({{"hits", point.hits},
               {"false_positives", point.falsePositives},
               {"recall", point.recall},
               {"precision", point.precision},
               {"false_positives_per_image", point.falsePerImage}});
  return json;
}

void addCurve(const Curve& curve, ReportJson& json) {
  json["average_precision"] = curve.averagePrecision();
  json["log_average_miss_rate"] = curve.logAverageMissRate();
  json["mean_recall"] = curve.meanRecall();
  json["best_min_neighbors"] = curve.bestNeighbours();
  for (const double budget : falsePositiveBudgets)
    json["budgets"].push_back(
        {{"false_positives_per_image", budget}, {"recall", curve.recallWithin(budget)}});
  for (const int setting : neighbourSettings)
    json["by_min_neighbors"].push_back(withPoint({{"min_neighbors", setting}}, curve.atNeighbours(setting)));
  json["curve"] = ReportJson::array();
  for (const CurvePoint& point : curve.points())
    json["curve"].push_back(withPoint({{"score", point.score}}, point));
}

void addDiagnosis(const ModelFigures& figures, ReportJson& json) {
  json["best_stage_count"] = figures.bestLength;
  for (const StageFigures& stage : figures.stages) {
    json["stages"].push_back(
        {{"trees", stage.trees},
         {"windows_per_image", stage.windowsPerImage},
         {"objects_lost", stage.objectsLost},
         {"mean_recall", stage.curve ? ReportJson(stage.curve->meanRecall()) : nullptr}});
  }
  constexpr std::array causes{"no_window", "flat", "rejected", "too_few_neighbors", "poor_box"};
  for (size_t i = 0; i < causes.size(); ++i) {
    const auto found = figures.fates.find(static_cast<Fate>(i));
    json["misses"][causes[i]] = found == figures.fates.end() ? 0 : found->second;
  }
  for (const auto& [least, end, objects, found] : figures.sizes)
    json["sizes"].push_back(
        {{"min_height", least}, {"max_height", end - 1}, {"objects", objects}, {"found", found}});
  json["framing"] = nullptr;
  if (const auto& framing = figures.framing) {
    json["framing"] = {{"width_ratio", framing->widthRatio},
                       {"height_ratio", framing->heightRatio},
                       {"shift_x", framing->shiftX},
                       {"shift_y", framing->shiftY},
                       {"corrected_recall", framing->recallAfter}};
  }
  json["features_per_window"] = figures.featuresPerWindow;
  json["opencv"] = nullptr;
  if (const auto& cost = figures.openCv) {
    json["opencv"] = {{"width", cost->frame.width},
                      {"height", cost->frame.height},
                      {"threads", cost->threads},
                      {"milliseconds", cost->milliseconds}};
  }
}

}  // namespace

std::string jsonReport(const Validation& validation) {
  const ValidationOptions& options = validation.options;
  ReportJson json{{"images", validation.imageCount},
                  {"objects", validation.objectCount},
                  {"unreadable", validation.unreadable()},
                  {"skipped_boxes", validation.skippedBoxes()},
                  {"iou", options.leastOverlap},
                  {"min_neighbors", options.minNeighbours},
                  {"scale_factor", options.pyramid.scaleFactor}};
  for (const ModelFigures& figures : validation.models) {
    ReportJson model =
        withPoint({{"model", figures.model.name}}, figures.curve.atNeighbours(options.minNeighbours));
    addCurve(figures.curve, model);
    addDiagnosis(figures, model);
    json["models"].push_back(std::move(model));
  }
  json["comparisons"] = ReportJson::array();
  for (const auto& [first, second, difference, interval] : validation.comparisons) {
    json["comparisons"].push_back({{"first", first},
                                   {"second", second},
                                   {"difference", difference},
                                   {"low", interval.low},
                                   {"high", interval.high}});
  }
  return json.dump(1, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace cascade
