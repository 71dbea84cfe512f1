#include "trainer/checks/checks.hpp"

#include <set>

#include "features/base/errors.hpp"
#include "features/hog/hog_file.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/checks/hog_training.hpp"
#include "trainer/training/inputs/training_inputs.hpp"

namespace cascade {
namespace {

void warnOfSharedImages(const std::vector<std::filesystem::path>& training,
                        const std::vector<std::filesystem::path>& tests, const Log& log) {
  const auto imagesAmong = [](const std::vector<std::filesystem::path>& files) {
    std::set<std::filesystem::path> images;
    for (const std::filesystem::path& file : files) {
      if (kindOf(file) != FileKind::other && isFile(file)) images.insert(canonical(file));
      if (file.string().starts_with(memoryPrefix)) images.insert(file);
    }
    return images;
  };
  std::vector<std::filesystem::path> shared;
  std::ranges::set_intersection(imagesAmong(training), imagesAmong(tests), std::back_inserter(shared));
  if (!shared.empty())
    log.warn("HOG is trained on {} of the test images, which flatters it; the first is {}", shared.size(),
             shared.front().string());
}

}  // namespace

Checks::Checks(TrainingSettings settings, const ValidationSet& tests, const Runtime& runtime)
    : settings_(std::move(settings)) {
  const CheckOptions& checks = settings_.given.checks;
  OutputGuard& guard = *runtime.guard;
  guard.addInputs(filesOf(tests.images()));
  guard.addInputs({checks.hogModel});
  if (checks.trainsHog()) {
    const std::vector<std::filesystem::path> sources = inputFilesOf(settings_);
    warnOfSharedImages(sources, filesOf(tests.images()), runtime.log);
    guard.addInputs(sources);
  }
  if (!checks.hogModel.empty()) loadedHog_ = readHogDetector(checks.hogModel);
  if (!checks.leakage.empty()) {
    if (!BasicSurf::isBuiltIn()) throw UsageError("`leakage` needs SURF, which this build leaves out");
    trainingImages_ = withBoxesJoined(readDataset(checks.leakage, Purpose::backgrounds, {runtime.log, true}));
    guard.addInputs(filesOf(trainingImages_));
  }
  if (!checks.saveHog.empty())
    savedHog_.emplace(guard.open(checks.saveHog, outputs::hogModel)).requireReplaceable();
}

CheckResults Checks::run(const ValidationResults& validation, const ValidationSet& set,
                         Runtime runtime) const {
  if (!settings_.given.checks.any()) return {};
  const CheckBudget budget(HostBudget(runtime.memory).forChecks(), runtime.engines().gpuBytes,
                           validation.largestImagePixels);
  if (!budget.fitsDevice) runtime.openDevice = cpuDevice;
  runtime.staysOnCpu = Runtime().staysOnCpu;
  runtime.log.info("device for HOG, SURF and filters: {}", runtime.openDevice().description());
  CheckContext context{validation, set, runtime, budget.sampleBytes};
  for (const ModelFigures& figures : validation.models)
    context.detectors.push_back(figures.contender.model ? makeDetector(*figures.contender.model, runtime)
                                                        : nullptr);
  return tbb::task_arena(budget.workers).execute([&] { return runEach(context); });
}

CheckResults Checks::runEach(const CheckContext& context) const {
  const CheckOptions& checks = settings_.given.checks;
  CheckResults results;
  if (checks.asksHog()) {
    const HogModel model = loadedHog_ ? *loadedHog_ : trainHog(settings_, context);
    if (savedHog_) savedHog_->write(hogFileText(model, savedHog_->path()));
    results.hog = askHog(model, context);
  }
  returnFreedMemory();
  if (checks.robustness) results.robustness = measureRobustness(context);
  if (!checks.leakage.empty()) {
    results.leakage = findLeakage(trainingImages_, context);
    warnOf(results.leakage->findings, context.runtime.log);
    if (const size_t count = results.leakage->copies.size(); count > 0)
      context.runtime.log.warn("{} of the {} test images are copies of training images", count,
                               context.validation.imageCount);
  }
  return results;
}

}  // namespace cascade
