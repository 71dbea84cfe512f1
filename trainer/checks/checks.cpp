#include "trainer/checks/checks.hpp"

#include <spdlog/spdlog.h>
#include <tbb/task_arena.h>

#include <set>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/hog/hog_file.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/checks/check_budget.hpp"
#include "trainer/checks/hog_training.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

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

Checks::Checks(TrainingSettings settings, const ValidationSet& tests) : settings_(std::move(settings)) {
  const CheckOptions& checks = settings_.checks;
  OutputGuard& guard = *settings_.guard;
  guard.addInputs(filesOf(tests.images()));
  if (checks.trainsHog()) {
    const std::vector<std::filesystem::path> sources = inputFilesOf(settings_);
    warnOfSharedImages(sources, filesOf(tests.images()));
    guard.addInputs(sources);
  }
  if (!checks.hogModel.empty()) loadedHog_ = readHogDetector(checks.hogModel);
  if (!checks.leakage.empty()) {
    if (!BasicSurf::isBuiltIn()) throw UsageError("--leakage needs SURF, which this build leaves out");
    ReadSettings reading = settings_.reading;
    reading.streamVideos = true;
    trainingImages_ = withBoxesJoined(readDatasets(checks.leakage, reading, Purpose::backgrounds));
    guard.addInputs(filesOf(trainingImages_));
  }
  if (!checks.savedHog.empty())
    savedHog_.emplace(guard.open(checks.savedHog, outputs::hogModel)).requireReplaceable();
}

CheckResults Checks::run(const ValidationResults& validation, const ValidationSet& set,
                         const CascadeEngines& engines, const std::stop_token& stop) const {
  const CheckOptions& checks = settings_.checks;
  if (!checks.any()) return {};
  const CheckBudget budget(HostBudget(settings_.memory).forChecks(), engines.gpuBytes,
                           validation.largestImagePixels);
  CheckContext context{validation,        set, {}, budget.fitsDevice ? checks.openDevice : cpuDevice, stop,
                       budget.sampleBytes};
  spdlog::info("device for HOG, SURF and filters: {}", context.openDevice().description());
  for (const ModelFigures& figures : validation.models)
    context.detectors.push_back(engines.makeDetector(figures.model.cascade));
  return tbb::task_arena(budget.workers).execute([&] { return runEach(context); });
}

CheckResults Checks::runEach(const CheckContext& context) const {
  const CheckOptions& checks = settings_.checks;
  CheckResults results;
  if (checks.hog) {
    const HogModel model = loadedHog_ ? *loadedHog_ : trainHog(settings_, context);
    if (savedHog_) savedHog_->write(hogFileText(model, savedHog_->path()));
    results.hog = askHog(model, context);
  }
  returnFreedMemory();
  if (checks.robustness) results.robustness = measureRobustness(context);
  if (!checks.leakage.empty()) {
    results.leakage = findLeakage(trainingImages_, settings_.reading.frameStep, context);
    warnOf(results.leakage->findings);
    if (const size_t count = results.leakage->copies.size(); count > 0)
      spdlog::warn("{} of the {} test images are copies of training images", count,
                   context.validation.imageCount);
  }
  return results;
}

}  // namespace cascade
