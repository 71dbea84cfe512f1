#include <spdlog/spdlog.h>

#include <future>
#include <opencv2/imgproc.hpp>

#include "apps/common/check_flags.hpp"
#include "apps/validate_cascade/gates.hpp"
#include "features/base/files.hpp"
#include "features/hog/hog_file.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/detection/opencv_detector.hpp"
#include "trainer/report/html_report.hpp"
#include "trainer/report/json_report.hpp"
#include "trainer/report/text_report.hpp"
#include "trainer/training/method/timings.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct ValidateCommand {
  std::vector<fs::path> models;
  std::vector<fs::path> truth;
  std::vector<fs::path> negatives;
  TrainingSettings checking;  ///< the checks, and what HOG is trained from
  ReadSettings reading;
  ValidationSettings options;
  Size frameSize;
  fs::path json;
  fs::path report;
  Gates gates;
  DeviceChoice device;
  int threadCount = -1;
  ParsedWords words;
};

void declareGates(OptionTable& table, Gates& gates, fs::path& baseline) {
  const auto addBound = [&](const std::string& flag, std::optional<double>& target, double most,
                            const std::string& help) {
    table.add(flag, "X", help, [flag, most, &target](const std::string& text) {
      const double value = parseNumber(flag, text);
      if (value < 0 || value > most)
        throw UsageError("{} is {}, and must be from 0 to {}", flag, value, most);
      target = value;
    });
  };
  addBound("--min-recall", gates.leastRecall, 1, "Exit with 3 if recall is lower");
  addBound("--max-false-positives", gates.mostFalsePerImage, 1e9, "Exit with 3 if there are more per image");
  table.addPath("--no-worse-than", "MODEL", baseline,
                "Exit with 3 if average precision is surely below this one's");
}

void settleHogSources(ValidateCommand& command) {
  TrainingSettings& checking = command.checking;
  settleChecks(checking.checks, command.device);
  checking.reading = command.reading;
  checking.guard = command.words.guard;
  if (!checking.checks.trainsHog()) {
    if (checking.positives.empty()) return;
    throw UsageError("--positives are only for training HOG: add --hog, without --hog-model");
  }
  if (checking.positives.empty()) throw UsageError("HOG needs --positives to be trained on, or --hog-model");
  // Measuring on them too would flatter HOG.
  checking.negatives = std::exchange(command.negatives, {});
}

ValidateCommand parseCommand(const std::vector<std::string>& words) {
  ValidateCommand command;
  ValidationSettings& options = command.options;
  OptionTable table("validate-cascade", "Measures cascades on annotated images, as OpenCV would run them.");
  table.addPaths("--model", command.models, "Cascades in either format, or their training folders");
  table.addPaths("--truth", command.truth, "An info list, or annotated images");
  table.addPaths("--negatives", command.negatives, "A folder, list or video without the object");
  table.addNumber("--iou", options.leastOverlap, "The overlap from which a box is right");
  table.addDetection(options.pyramid, options.minNeighbours, 1);
  table.addSize("--frame-size", command.frameSize, "Time OpenCV at this size, not the median image's");
  table.addOutput("--json", "FILE", command.json, "Write all figures here");
  table.addOutput("--report", "FILE", command.report, "Write an HTML report here");
  declareChecks(table, command.checking.checks);
  table.addPaths("--positives", command.checking.positives,
                 "To train HOG on; --negatives then train it too, and are not measured");
  fs::path baseline;
  declareGates(table, command.gates, baseline);
  table.addClasses(command.reading);
  table.addFinding(command.reading);
  table.addDevice(command.device);
  table.addThreads(command.threadCount);
  std::vector<std::string> operands;
  command.words = table.parse(words, {.operands = &operands});
  if (!command.words.reply.empty()) return command;
  if (!operands.empty()) throw UsageError("{} belongs to no option", shortened(operands.front()));
  if (command.models.empty()) throw UsageError("--model is required");
  if (command.truth.empty()) throw UsageError("--truth is required");
  if (options.leastOverlap <= 0 || options.leastOverlap > 1)
    throw UsageError("--iou is {}, and must be above 0 and at most 1", options.leastOverlap);
  if (const size_t pixels = command.frameSize.area();
      pixels > mostImagePixels || (pixels == 0 && command.words.given.contains("--frame-size")))
    throw UsageError("--frame-size must have from 1 to {} pixels", mostImagePixels);
  settleHogSources(command);
  requireValidPyramid(options.pyramid);
  command.gates.lastIsBaseline = !baseline.empty();
  if (!baseline.empty()) command.models.push_back(baseline);
  return command;
}

std::optional<OpenCvCost> timeOpenCv(const fs::path& model, const ValidationResults& validation, Size frame) {
  std::optional<OpenCvDetector> detector;
  try {
    detector.emplace(modelFileAt(model));
  } catch (const Error& error) {
    spdlog::warn("{}", error.what());
    return std::nullopt;
  }
  Seconds total{};
  for (bool warm = false; const cv::Mat& image : validation.sampleImages) {
    cv::Mat resized;
    cv::resize(image, resized, {frame.width, frame.height}, 0, 0, cv::INTER_AREA);
    const auto detect = [&] { detector->detect(resized, 0, validation.options.pyramid); };
    if (!std::exchange(warm, true)) detect();
    timed(total, detect);
  }
  return OpenCvCost{frame, cv::getNumThreads(),
                    1000 * total.count() / static_cast<double>(validation.sampleImages.size())};
}

/// With the stages and checkpoints of a training folder.
std::vector<fs::path> filesOfModel(const fs::path& model) {
  std::vector<fs::path> files{modelFileAt(model)};
  if (!isFolder(model)) return files;
  for (const fs::path& file : fs::directory_iterator(model)) {
    if (file.extension() == ".xml" && !isHogFile(file)) files.push_back(file);
  }
  return files;
}

void validateAll(const ValidateCommand& command) {
  std::future<CascadeEngines> opening = std::async(std::launch::async, openEngines, command.device);
  std::vector<NamedModel> models;
  OutputGuard& guard = *command.words.guard;
  for (const fs::path& path : command.models) {
    models.push_back({path.string(), readDetectionModel(path)});
    guard.addInputs(filesOfModel(path));
  }
  const ValidationSet set(command.truth, command.negatives, command.reading);
  const Checks checks(command.checking, set);
  std::optional<OutputFile> json;
  std::optional<OutputFile> report;
  if (!command.json.empty()) json.emplace(guard.open(command.json, outputs::figures)).requireReplaceable();
  if (!command.report.empty())
    report.emplace(guard.open(command.report, outputs::report)).requireReplaceable();
  const CascadeEngines engines = opening.get();
  spdlog::info("device: {}", engines.description);

  ValidationResults validation = validate(models, set, command.options, engines, !command.report.empty());
  warnOf(validation.findings);
  if (command.threadCount > 0) cv::setNumThreads(std::min(command.threadCount, cv::getNumThreads()));
  const Size frame = command.frameSize.area() > 0 ? command.frameSize : validation.medianImage;
  for (size_t i = 0; i < models.size(); ++i)
    validation.models[i].openCv = timeOpenCv(command.models[i], validation, frame);
  const CheckResults results = checks.run(validation, set, engines);

  if (json) json->write(jsonReport(validation, results));
  if (report) report->write(htmlReport(validation, results));
  if (!command.words.log.quiet) printResult(textReport(validation, results));
  if (const auto failures = failedGates(validation, command.gates); !failures.empty())
    throw GateFailure("{}", fmt::join(failures, "; "));
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("validate-cascade", [&] {
    const cascade::ValidateCommand command = cascade::parseCommand({argv + 1, argv + argc});
    if (!startProgram(command.words)) return;
    const auto threads = cascade::limitThreads(command.threadCount);
    validateAll(command);
  });
}
