#include "trainer/run_validation.hpp"

#include <spdlog/spdlog.h>
#include <tbb/task_arena.h>

#include "features/base/interruption.hpp"
#include "trainer/checks/check_budget.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/report/html_report.hpp"
#include "trainer/report/text_report.hpp"
#include "trainer/training/inputs/host_budget.hpp"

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

RunValidation::RunValidation(const TrainingSettings& settings, std::stop_token stop)
    : stop_(std::move(stop)),
      folder_(settings.folder),
      hasChecks_(settings.checks.any()),
      set_(settings.validation, {}, settings.reading),
      workers_(
          CheckBudget(HostBudget(settings.memory).forChecks(), 0, largestPixelCountIn(set_, stop_)).workers),
      checks_(settings, set_) {
  if (!settings.recipe.baseModel.empty()) settings.guard->addInputs({modelFileAt(settings.recipe.baseModel)});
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

void RunValidation::check(const FinishedModel& model, const CascadeEngines& engines, const EventSink& emit) {
  std::optional<StageValidated> figures;
  attempt([&] { figures = measureStage(FlatCascade(model), set_, engines, stop_); });
  if (figures) emit(*figures);
}

void RunValidation::writeReport(const FinishedModel& model, const CascadeEngines& engines,
                                const EventSink& emit) {
  attempt([&] {
    const NamedModel named{(folder_ / "cascade.xml").string(), FlatCascade(model)};
    const ValidationResults validation = validate({named}, set_, {}, engines, true, stop_);
    const CheckResults results = checks_.run(validation, set_, engines, stop_);
    if (hasChecks_) emit(ModelChecked{checksText(validation, results)});
    const auto path = TrainingFolder(folder_).saveReport(htmlReport(validation, results));
    spdlog::info("the report is {}", path.string());
  });
}

}  // namespace cascade
