#include "trainer/run_validation.hpp"

#include <spdlog/spdlog.h>
#include <tbb/task_arena.h>

#include "samples/io/interruption.hpp"
#include "trainer/checks/check_budget.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/inputs/host_budget.hpp"
#include "trainer/report/html_report.hpp"
#include "trainer/report/text_report.hpp"

namespace cascade {
namespace {

/// Decodes them all, and warns of their flaws.
size_t largestPixelCountIn(const ValidationSet& set, const std::stop_token& stop) {
  size_t largest = 0;
  const auto measure = [&](const Picture& picture, const Truth&) {
    return [&, pixels = picture.grey.total()] { largest = std::max(largest, pixels); };
  };
  warnOf(set.forEach(measure, stop));
  return largest;
}

}  // namespace

RunValidation::RunValidation(const TrainOptions& options, std::stop_token stop)
    : stop_(std::move(stop)),
      folder_(options.folder),
      hasChecks_(options.checks.any()),
      set_(options.validation, {}, options.reading),
      workers_(
          CheckBudget(HostBudget(options.memory).forChecks(), 0, largestPixelCountIn(set_, stop_)).workers),
      checks_(options, set_) {
  if (!options.recipe.baseModel.empty()) options.guard->addInputs({modelFileAt(options.recipe.baseModel)});
}

void RunValidation::attempt(const std::function<void()>& work) {
  if (!failure_.empty()) return;
  try {
    tbb::task_arena(workers_).execute(work);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    failure_ = error.what();
    spdlog::warn("going on without validation: {}", failure_);
  }
}

void RunValidation::check(const FinishedModel& model, const Backend& backend, const EventSink& emit) {
  std::optional<StageValidated> figures;
  attempt([&] { figures = checkStage(FlatCascade(model), set_, backend, stop_); });
  if (figures) emit(*figures);
}

void RunValidation::writeReport(const FinishedModel& model, const Backend& backend, const EventSink& emit) {
  attempt([&] {
    const NamedModel named{(folder_ / "cascade.xml").string(), FlatCascade(model)};
    const Validation validation = validate({named}, set_, {}, backend, true, stop_);
    const CheckResults results = checks_.run(validation, set_, backend, stop_);
    if (hasChecks_) emit(ModelChecked{checksText(validation, results)});
    const auto path = TrainingFolder(folder_).saveReport(htmlReport(validation, results));
    spdlog::info("the report is {}", path.string());
  });
}

}  // namespace cascade
