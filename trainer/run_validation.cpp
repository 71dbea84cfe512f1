#include "trainer/run_validation.hpp"

#include <tbb/task_arena.h>

#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "features/base/text.hpp"
#include "trainer/checks/check_context.hpp"
#include "trainer/report/reports.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/inputs/host_budget.hpp"
#include "trainer/validate.hpp"
#include "trainer/validation/measurements.hpp"

namespace cascade {
namespace {

/// Decodes them all, and warns of their flaws.
size_t largestPixelCountIn(const ValidationSet& set, const Runtime& runtime) {
  size_t largest = 0;
  const auto measure = [&](const Picture& picture, const Truth&) {
    return [&, pixels = picture.grey.total()] { largest = std::max(largest, pixels); };
  };
  warnOf(set.forEach(measure, runtime.stop), runtime.log);
  return largest;
}

bool hasSeveralClasses(Dataset positives) {
  std::erase_if(positives.paths,
                [](const std::filesystem::path& path) { return hasExtension(path, ".vec"); });
  const ReadRules rules{.streamVideos = true, .classRule = ClassRule::never};
  return labelsInUse(readDataset(positives, Purpose::objects, rules)).size() > 1;
}

}  // namespace

RunValidation::RunValidation(const TrainingSettings& settings, Runtime& runtime)
    : runtime_(runtime),
      folder_(settings.given.folder),
      hasChecks_(settings.given.checks.any()),
      set_(settings.given.validate, {}, {.log = runtime.log, .takesSeveralClasses = mayTrainWhole(settings)}),
      workers_(
          CheckBudget(HostBudget(runtime.memory).forChecks(), 0, largestPixelCountIn(set_, runtime)).workers),
      checks_(settings, set_, runtime) {
  if (set_.labels().size() > 1 && set_.chosen().empty() && !hasSeveralClasses(settings.positives)) {
    throw UsageError("the boxes of `validate` have several labels: {}. Choose with `classes`",
                     listOfLabels(set_.labels()));
  }
  if (!settings.given.extend.empty()) runtime.guard->addInputs({modelFileAt(settings.given.extend)});
}

void RunValidation::attempt(const std::function<void()>& work) {
  if (!failure_.empty()) return;
  try {
    tbb::task_arena(workers_).execute(work);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    failure_ = error.what();
    runtime_.log.warn("going on without validation: {}", failure_);
  }
}

void RunValidation::measure(const FinishedModel& model, const EventSink& emit) {
  std::optional<StageValidated> figures;
  attempt([&] { figures = measureStage(FlatCascade(model), set_, runtime_.engines(), runtime_.stop); });
  if (figures) emit(*figures);
}

std::optional<Validation> RunValidation::conclude(const FinishedModel& model, const EventSink& emit,
                                                  const std::shared_ptr<const WholeDetector>& whole) {
  std::optional<Validation> summary;
  attempt([&] {
    DetectionModel named(
        whole ? (folder_.empty() ? "model" : folder_.string()) : (folder_ / "cascade.xml").string(), model);
    named.setWhole(whole);
    Contender contender(named, {});
    assignClasses({&contender, 1}, set_, runtime_.log);
    const ValidationResults validation = measureModels({&contender, 1}, set_, {}, runtime_, !folder_.empty());
    const CheckResults results = checks_.run(validation, set_, runtime_);
    if (hasChecks_) emit(ModelChecked{checksText(validation, results)});
    summary = summaryOf(validation, results);
    if (folder_.empty()) return;
    runtime_.log.info("the report is {}",
                      TrainingFolder(folder_).saveReport(htmlReport(validation, results)).string());
  });
  return summary;
}

}  // namespace cascade
