#include "trainer/report/reports.hpp"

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

/// The figures that hold for any kind of score.
ReportJson rankingJson(const Curve& curve) {
  ReportJson points = ReportJson::array();
  for (const CurvePoint& point : curve.points()) points.push_back(withPoint({{"score", point.score}}, point));
  return {{"average_precision", curve.averagePrecision()},
          {"log_average_miss_rate", curve.logAverageMissRate()},
          {"curve", std::move(points)}};
}

void addCurve(const Curve& curve, ReportJson& json) {
  json.update(rankingJson(curve));
  json["mean_recall"] = curve.meanRecall();
  json["best_min_neighbors"] = curve.bestNeighbours();
  for (const double budget : falsePositiveBudgets)
    json["budgets"].push_back(
        {{"false_positives_per_image", budget}, {"recall", curve.recallWithin(budget)}});
  for (const int setting : neighbourSettings)
    json["by_min_neighbors"].push_back(withPoint({{"min_neighbors", setting}}, curve.atNeighbours(setting)));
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
    const auto found = figures.outcomes.find(static_cast<Outcome>(i));
    json["misses"][causes[i]] = found == figures.outcomes.end() ? 0 : found->second;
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
  if (figures.model.cascade) return;
  for (const char* key : {"best_stage_count", "stages", "misses", "features_per_window"}) json[key] = nullptr;
}

ReportJson robustnessJson(const Robustness& robustness) {
  ReportJson json;
  constexpr std::array changes{"none", "defocus", "motion_across", "motion_down", "sharpen"};
  for (size_t i = 0; const auto [change, amount] : degradations)
    json["changes"].push_back(withPoint({{"change", changes[static_cast<int>(change)]}, {"amount", amount}},
                                        robustness.points[i++]));
  for (const auto& [name, spread] : {std::pair("found", robustness.found), {"missed", robustness.missed}})
    json["sharpness"][name] = {{"objects", spread.objects},
                               {"quartiles", spread.objects > 0 ? ReportJson(spread.quartiles) : nullptr}};
  return json;
}

ReportJson rerankingJson(const Reranking& reranking) {
  ReportJson json = rankingJson(reranking.curve);
  json["before"] = withPoint({{"min_neighbors", reranking.bestNeighbours}}, reranking.before);
  json["after"] = withPoint({{"score", reranking.after.score}}, reranking.after);
  json["likely_unlabelled"] = ReportJson::array();
  for (const GalleryItem& found : reranking.unlabelled) {
    json["likely_unlabelled"].push_back({{"image", found.image},
                                         {"x", found.box.x},
                                         {"y", found.box.y},
                                         {"width", found.box.width},
                                         {"height", found.box.height},
                                         {"score", found.rank}});
  }
  return json;
}

ReportJson leakageJson(const Leakage& leakage) {
  ReportJson json{{"training_images", leakage.trainingImages},
                  {"unreadable", unreadableIn(leakage.findings)},
                  {"plain_training_images", leakage.plainTrainingImages},
                  {"plain_test_images", leakage.plainTestImages},
                  {"copies", ReportJson::array()}};
  for (const LeakedImage& copy : leakage.copies) {
    json["copies"].push_back({{"test", copy.test},
                              {"training", copy.training},
                              {"mirrored", copy.mirrored},
                              {"keypoints", copy.match.keypoints},
                              {"share", copy.match.share},
                              {"correlation", copy.match.correlation}});
  }
  return json;
}

void addChecks(const CheckResults& checks, int minNeighbours, ReportJson& json) {
  for (size_t i = 0; ReportJson& model : json["models"]) {
    if (!checks.robustness.empty()) model["robustness"] = robustnessJson(checks.robustness[i]);
    if (checks.hog) model["hog"] = rerankingJson(checks.hog->models[i]);
    if (checks.leakage) {
      const Curve& curve = checks.leakage->withoutCopies[i];
      model["without_copies"] = checks.leakage->objectsLeft == 0
                                    ? nullptr
                                    : withPoint({{"average_precision", curve.averagePrecision()}},
                                                curve.atNeighbours(minNeighbours));
    }
    ++i;
  }
  if (checks.hog) json["hog"] = rankingJson(checks.hog->alone);
  if (checks.leakage) json["leakage"] = leakageJson(*checks.leakage);
}

}  // namespace

std::string jsonReport(const ValidationResults& validation, const CheckResults& checks) {
  const ValidationSettings& options = validation.options;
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
  addChecks(checks, options.minNeighbours, json);
  return json.dump(1, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace cascade
