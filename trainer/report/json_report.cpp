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

ReportJson cutoffJson(const Cutoff& cutoff) {
  return cutoff.minScore ? ReportJson{{"min_score", *cutoff.minScore}}
                         : ReportJson{{"min_neighbors", cutoff.minNeighbours}};
}

ReportJson pointsByCutoff(const Curve& curve) {
  ReportJson points = ReportJson::array();
  for (const Cutoff& cutoff : curve.cutoffs())
    points.push_back(withPoint(cutoffJson(cutoff), curve.at(cutoff)));
  return points;
}

void addCurve(const ModelFigures& figures, ReportJson& json) {
  const Curve& curve = figures.curve;
  json.update(rankingJson(curve));
  json["mean_recall"] = curve.meanRecall();
  json["coco_average_precision"] = figures.coco.mean;
  json["coco_average_precision_50"] = figures.coco.atHalf;
  json["coco_average_precision_75"] = figures.coco.atThreeQuarters;
  for (const double budget : falsePositiveBudgets)
    json["budgets"].push_back(
        {{"false_positives_per_image", budget}, {"recall", curve.recallWithin(budget)}});
  for (const char* key :
       {"best_min_neighbors", "by_min_neighbors", "min_score", "best_min_score", "by_min_score"})
    json[key] = nullptr;
  if (figures.contender.model) {
    json["best_min_neighbors"] = figures.grouped().curve.bestNeighbours();
    json["by_min_neighbors"] = pointsByCutoff(figures.grouped().curve);
  }
  if (const std::optional<double> minScore = figures.contender.cutoff.minScore) {
    json["min_score"] = *minScore;
    json["best_min_score"] = curve.bestCutoff().minScore.value_or(0);
    json["by_min_score"] = pointsByCutoff(curve);
  }
}

void addClasses(const ValidationResults& validation, const ModelFigures& figures, ReportJson& json) {
  json["classes"] = nullptr;
  for (size_t label = 0; label < validation.classes.size(); ++label) {
    const Curve curve = figures.curve.ofClass(label);
    const auto ofObjects = [&](double value) {
      return curve.objectCount() == 0 ? nullptr : ReportJson(value);
    };
    json["classes"].push_back(withPoint({{"label", validation.classes[label]},
                                         {"objects", curve.objectCount()},
                                         {"average_precision", ofObjects(curve.averagePrecision())},
                                         {"coco_average_precision", ofObjects(figures.coco.ofClass[label])}},
                                        curve.at(figures.contender.cutoff)));
  }
  json["confusions"] = figures.confusions.empty() ? nullptr : ReportJson(figures.confusions);
}

void addParts(const ModelFigures& figures, ReportJson& json) {
  json["parts"] = json["search"] = nullptr;
  if (figures.parts.empty()) return;
  constexpr std::array names{"cascade", "scored_windows", "first_look", "whole"};
  for (const auto& [part, curve, coco] : figures.parts) {
    json["parts"][names[static_cast<size_t>(part)]] = {{"average_precision", curve.averagePrecision()},
                                                       {"coco_average_precision", coco},
                                                       {"mean_recall", curve.meanRecall()},
                                                       {"most_recall", curve.mostRecall()}};
  }
  const SearchSettings& search = figures.contender.search;
  const auto perImage = [&](size_t windows) {
    return static_cast<double>(windows) / static_cast<double>(figures.measured.images.size());
  };
  json["search"] = {{"scale_factor", search.pyramid.scaleFactor},
                    {"windows", search.windows},
                    {"overlap", search.boxOverlap},
                    {"passed_per_image", perImage(figures.measured.passedWindows)},
                    {"chosen_per_image", perImage(figures.measured.chosenWindows)}};
}

void addStages(const ModelFigures& cascade, ReportJson& json) {
  json["best_stage_count"] = json["stages"] = json["features_per_window"] = nullptr;
  if (cascade.stages.empty()) return;
  json["best_stage_count"] = cascade.bestLength;
  json["features_per_window"] = cascade.featuresPerWindow;
  for (const StageFigures& stage : cascade.stages) {
    json["stages"].push_back(
        {{"trees", stage.trees},
         {"windows_per_image", stage.windowsPerImage},
         {"objects_lost", stage.objectsLost},
         {"mean_recall", stage.curve ? ReportJson(stage.curve->meanRecall()) : nullptr}});
  }
}

void addDiagnosis(const ModelFigures& figures, ReportJson& json) {
  constexpr std::array causes{"no_window", "flat",      "rejected", "too_few_neighbors", "not_chosen",
                              "no_box",    "low_score", "poor_box", "wrong_label",       "suppressed"};
  static_assert(causes.size() == static_cast<size_t>(Outcome::found));
  json["misses"] = nullptr;
  for (size_t i = 0; i < causes.size() && figures.contender.kind != DetectorKind::hog; ++i) {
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
  json["opencv"] = nullptr;
  if (const auto& cost = figures.openCv) {
    json["opencv"] = {{"width", cost->frame.width},
                      {"height", cost->frame.height},
                      {"threads", cost->threads},
                      {"milliseconds", cost->milliseconds}};
  }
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
  json["before"] = withPoint(cutoffJson(reranking.best), reranking.before);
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

void addChecks(const ValidationResults& validation, const CheckResults& checks, ReportJson& json) {
  for (size_t i = 0; ReportJson& model : json["models"]) {
    const Contender& contender = validation.models[i].contender;
    if (!checks.robustness.empty())
      model["robustness"] = contender.model ? robustnessJson(checks.robustness[i]) : nullptr;
    if (checks.hog) model["hog"] = contender.model ? rerankingJson(checks.hog->models[i]) : nullptr;
    if (checks.leakage) {
      const Curve& curve = checks.leakage->withoutCopies[i];
      model["without_copies"] =
          checks.leakage->objectsLeft == 0
              ? nullptr
              : withPoint({{"average_precision", curve.averagePrecision()}}, curve.at(contender.cutoff));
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
    constexpr std::array kinds{"cascade", "hog", "whole", "results"};
    const Contender& contender = figures.contender;
    ReportJson model = withPoint(
        {{"model", contender.name}, {"kind", kinds[static_cast<size_t>(contender.kind)]}}, figures.point());
    addCurve(figures, model);
    addClasses(validation, figures, model);
    addParts(figures, model);
    addStages(figures.grouped(), model);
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
  addChecks(validation, checks, json);
  return json.dump(1, ' ', false, ReportJson::error_handler_t::replace) + "\n";
}

}  // namespace cascade
