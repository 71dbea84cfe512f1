#include "trainer/validate.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "features/hog/hog_file.hpp"
#include "samples/io/modules.hpp"
#include "trainer/backend/stopwatch.hpp"
#include "trainer/detection/objdetect_module.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/report/reports.hpp"
#include "trainer/training/options/field_tables.hpp"
#include "trainer/validation/validation.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

void requireUsableOptions(const ValidateOptions& options, bool hasModel) {
  requireValidFields(options);
  requireInRange("min_neighbors", options.detection.minNeighbors.value_or(1), {1});
  if (options.iou == 0) throw UsageError("`iou` is 0; it must be above 0");
  if (const cv::Size frame = options.frameSize.value_or(cv::Size(1, 1));
      frame.empty() || asSize(frame).area() > mostImagePixels)
    throw UsageError("`frame_size` must have from 1 to {} pixels", mostImagePixels);
  if (options.checks.trainsHog() && options.positives.empty())
    throw UsageError("HOG needs `positives` to be trained on, or `hog_model`");
  if (!options.checks.trainsHog() && !options.positives.empty())
    throw UsageError("`positives` are only for training HOG: add `hog`, without `hog_model`");
  if (!options.resultNames.empty() && options.results.empty())
    throw UsageError("`result_names` are only for `results`");
  if (!hasModel && (options.checks.robustness || options.checks.asksHog()))
    throw UsageError("`{}` runs a model, and `results` are none",
                     options.checks.robustness ? "robustness" : "hog");
}

/// `min_score` may be meant for the results alone.
DetectSettings settingsOfModels(const ValidateOptions& options, std::span<const DetectionModel> models) {
  DetectOptions given = options.detection;
  const auto runsWhole = [&](const DetectionModel& model) { return model.whole && !given.minNeighbors; };
  if (!options.results.empty() && std::ranges::none_of(models, runsWhole)) given.minScore.reset();
  if (!models.empty()) return detectSettings(given, models);
  for (const Field& each : fieldsOf(given)) {
    if (each.isGiven()) throw UsageError("`{}` is for running a model, and `results` are none", each.name);
  }
  return {};
}

Contender contenderOfResults(const fs::path& path, const ValidationSet& set, const ValidateOptions& options,
                             const Runtime& runtime) {
  ResultSet results = readResults(path, set.images(), options.resultNames, runtime.log);
  runtime.guard->addInputs(results.files);
  if (!results.namesClasses && set.labels().size() > 1 && set.chosen().empty()) {
    throw UsageError("the boxes have several labels: {}, and {} gives none of them. Choose with `classes`",
                     listOfLabels(set.labels()), path.string());
  }
  return {path.string(), std::move(results), options.detection.minScore};
}

/// Results that were read otherwise than they were meant are rarely merely poor.
void warnOfMisreadResults(const ModelFigures& figures, const Log& log) {
  constexpr size_t enough = 10;
  const CurvePoint point = figures.point();
  const auto mislabelled = figures.outcomes.find(Outcome::wrongLabel);
  if (mislabelled != figures.outcomes.end() && mislabelled->second >= std::max(enough, point.hits)) {
    log.warn(
        "most boxes of {} that lie on an object have another label than it. If its classes are numbered "
        "otherwise, name them with `result_names`",
        figures.contender.name);
  } else if (point.falsePositives >= enough && point.precision < 0.05 &&
             figures.curve.averagePrecision() < 0.05) {
    log.warn(
        "hardly any box of {} lies on an object. Is it for these pictures, at this size? A COCO box is x, y, "
        "width and height",
        figures.contender.name);
  }
}

/// OpenCV is timed on a cascade's file, which may be gone or retrained since the model was loaded.
bool isStillInItsFile(const DetectionModel& model) try {
  return model.stored && isFile(model.file) &&
         cascadeXml(readRunnableModel(model.file)) == cascadeXml(*model.stored);
} catch (const Error&) {
  return false;
}

std::optional<OpenCvCost> timeOpenCv(const fs::path& model, const ValidationResults& validation,
                                     cv::Size frame, const Log& log) {
  StockDetection stock;
  functionOfModule<decltype(cascadeStockDetection)>("objdetect", "cascadeStockDetection")(model.c_str(),
                                                                                          stock);
  if (!stock) {
    log.warn("OpenCV cannot load {}", model.string());
    return std::nullopt;
  }
  const PyramidOptions& pyramid = validation.options.pyramid;
  Seconds total{};
  for (bool warm = false; const cv::Mat& image : validation.sampleImages) {
    cv::Mat resized;
    cv::resize(image, resized, frame, 0, 0, cv::INTER_AREA);
    const auto detect = [&] {
      stock(resized, pyramid.scaleFactor, asCvSize(pyramid.minSize), asCvSize(pyramid.maxSize));
    };
    if (!std::exchange(warm, true)) detect();
    timed(total, detect);
  }
  return OpenCvCost{asSize(frame), cv::getNumThreads(),
                    1000 * total.count() / static_cast<double>(validation.sampleImages.size())};
}

/// With the stages and checkpoints of a training folder.
std::vector<fs::path> filesOfModel(const DetectionModel& model) {
  std::vector<fs::path> files{model.file};
  if (model.file.empty() || !isFolder(model.name)) return files;
  for (const fs::path& file : fs::directory_iterator(model.name)) {
    if (file.extension() == ".xml" && !isHogFile(file)) files.push_back(file);
  }
  return files;
}

TrainingSettings hogSourcesOf(const ValidateOptions& options, const ValidationSet& set) {
  TrainingSettings sources{.given = {.negatives = options.negatives, .checks = options.checks},
                           .positives = options.positives};
  // Only the recipes read the objects of several classes together.
  if (set.labels().size() > 1) sources.recipe.name = Recipe::balanced;
  return sources;
}

}  // namespace

Validation summaryOf(const ValidationResults& validation, const CheckResults& checks) {
  std::vector<Figures> models;
  models.reserve(validation.models.size());
  for (const ModelFigures& model : validation.models) models.push_back(figuresOf(model, validation));
  return {models.front(), models, {}, textReport(validation, checks), jsonReport(validation, checks)};
}

Validation validateWith(const std::vector<Model>& models, const Dataset& truth,
                        const ValidateOptions& options, Runtime& runtime) {
  if ((models.empty() && options.results.empty()) || truth.empty())
    throw UsageError("validation needs a model or `results`, and annotated pictures");
  requireUsableOptions(options, !models.empty());
  requireValidFields(truth.reading);
  std::vector<DetectionModel> measured;
  std::ranges::transform(models, std::back_inserter(measured), &Model::data);
  if (!options.noWorseThan.empty()) measured.push_back(Model::load(options.noWorseThan).data());
  const ValidationSettings settings{settingsOfModels(options, measured), options.iou};
  if (!measured.empty() && measured.front().cascade) runtime.startEngines();

  OutputGuard& guard = *runtime.guard;
  for (const DetectionModel& model : measured) guard.addInputs(filesOfModel(model));
  guard.addInputs(truth.paths);
  guard.addInputs(options.negatives.paths);
  std::vector<Contender> contenders;
  contenders.reserve(measured.size() + options.results.size());
  for (const DetectionModel& model : measured) contenders.emplace_back(model, settings);
  const auto isBlind = [](const Contender& each) { return each.labels.empty(); };
  // Measuring on the negatives that HOG is trained on would flatter it.
  ValidationSet set(truth, options.checks.trainsHog() ? Dataset() : options.negatives,
                    {.log = runtime.log, .takesSeveralClasses = std::ranges::none_of(contenders, isBlind)});
  // They come before the model of `noWorseThan`.
  for (auto place = std::ssize(models); const fs::path& path : options.results)
    contenders.insert(contenders.begin() + place++, contenderOfResults(path, set, options, runtime));
  assignClasses(contenders, set, runtime.log);
  const Checks checks(hogSourcesOf(options, set), set, runtime);
  std::optional<OutputFile> json;
  std::optional<OutputFile> report;
  if (!options.json.empty()) json.emplace(guard.open(options.json, outputs::figures)).requireReplaceable();
  if (!options.report.empty())
    report.emplace(guard.open(options.report, outputs::report)).requireReplaceable();
  if (!measured.empty()) runtime.log.info("device: {}", makeDetector(measured.front(), runtime)->device);

  ValidationResults validation = measureModels(contenders, set, settings, runtime, report.has_value());
  warnOf(validation.findings, runtime.log);
  const cv::Size frame = options.frameSize.value_or(asCvSize(validation.medianImage));
  for (ModelFigures& figures : validation.models) {
    const auto& model = figures.contender.model;
    if (!model) warnOfMisreadResults(figures, runtime.log);
    if (model && isStillInItsFile(*model))
      figures.openCv = timeOpenCv(model->file, validation, frame, runtime.log);
  }
  const CheckResults results = checks.run(validation, set, runtime);
  Validation summary = summaryOf(validation, results);
  if (json) json->write(summary.json);
  if (report) report->write(htmlReport(validation, results));
  summary.failedGates = failedGates(validation, options);
  return summary;
}

}  // namespace cascade
