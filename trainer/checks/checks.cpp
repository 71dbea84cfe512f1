#include "trainer/checks/checks.hpp"

#include <spdlog/spdlog.h>
#include <tbb/task_arena.h>

#include <set>

#include "samples/io/errors.hpp"
#include "samples/io/files.hpp"
#include "samples/io/hog_file.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/checks/check_budget.hpp"
#include "trainer/checks/hog_training.hpp"
#include "trainer/inputs/training_inputs.hpp"

namespace cascade {
namespace {

void warnOfSharedImages(const std::vector<std::filesystem::path>& training,
                        const std::vector<std::filesystem::path>& tests) {
  const auto imagesAmong = [](const std::vector<std::filesystem::path>& files) {
    std::set<std::filesystem::path> images;
    for (const std::filesystem::path& file : files) {
      if (kindOf(file) != FileKind::other && isFile(file)) images.insert(canonical(file));
    }
    return images;
  };
  std::vector<std::filesystem::path> shared;
  std::ranges::set_intersection(imagesAmong(training), imagesAmong(tests), std::back_inserter(shared));
  if (!shared.empty())
    spdlog::warn("HOG is trained on {} of the test images, which flatters it; the first is {}", shared.size(),
                 shared.front().string());
}

}  // namespace

Checks::Checks(TrainOptions options, const ValidationSet& tests) : options_(std::move(options)) {
  const CheckOptions& checks = options_.checks;
  OutputGuard& guard = *options_.guard;
  guard.addInputs(filesOf(tests.images()));
  if (checks.trainsHog()) {
    const std::vector<std::filesystem::path> sources = inputFilesOf(options_);
    warnOfSharedImages(sources, filesOf(tests.images()));
    guard.addInputs(sources);
  }
  if (!checks.hogModel.empty()) loadedHog_ = readHogDetector(checks.hogModel);
  if (!checks.leakage.empty()) {
    if (!Surf::isBuiltIn()) throw UsageError("--leakage needs SURF, which this build leaves out");
    ReadOptions reading = options_.reading;
    reading.streamVideos = true;
    trainingImages_ = withBoxesJoined(readDatasets(checks.leakage, reading, Purpose::backgrounds));
    guard.addInputs(filesOf(trainingImages_));
  }
  if (!checks.savedHog.empty())
    savedHog_.emplace(guard.open(checks.savedHog, outputs::hogModel)).requireReplaceable();
}

CheckResults Checks::run(const Validation& validation, const ValidationSet& set, const Backend& backend,
                         const std::stop_token& stop) const {
  const CheckOptions& checks = options_.checks;
  if (!checks.any()) return {};
  const CheckBudget budget(HostBudget(options_.memory).forChecks(), backend.gpuBytes,
                           validation.largestImagePixels);
  CheckContext context{validation,        set, {}, budget.fitsDevice ? checks.openDevice : cpuDevice, stop,
                       budget.sampleBytes};
  spdlog::info("device for HOG, SURF and filters: {}", context.openDevice().description());
  for (const ModelFigures& figures : validation.models)
    context.detectors.push_back(backend.makeDetector(figures.model.cascade));
  return tbb::task_arena(budget.workers).execute([&] { return runEach(context); });
}

CheckResults Checks::runEach(const CheckContext& context) const {
  const CheckOptions& checks = options_.checks;
  CheckResults results;
  if (checks.hog) {
    const HogModel model = loadedHog_ ? *loadedHog_ : trainHog(options_, context);
    if (savedHog_) savedHog_->write(hogFileText(model, savedHog_->path()));
    results.hog = askHog(model, context);
  }
  returnFreedMemory();
  if (checks.robustness) results.robustness = measureRobustness(context);
  if (!checks.leakage.empty()) {
    results.leakage = findLeakage(trainingImages_, options_.reading.frameStep, context);
    warnOf(results.leakage->findings);
    if (const size_t count = results.leakage->copies.size(); count > 0)
      spdlog::warn("{} of the {} test images are copies of training images", count,
                   context.validation.imageCount);
  }
  return results;
}

}  // namespace cascade
