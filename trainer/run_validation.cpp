#include "trainer/run_validation.hpp"

#include <spdlog/spdlog.h>

#include "trainer/detection/detection_model.hpp"
#include "trainer/report/html_report.hpp"
#include "trainer/report/text_report.hpp"

namespace cascade {
namespace {

ValidationSet decodedOnce(const TrainOptions& options, const std::stop_token& stop) {
  ValidationSet set(options.validation, {}, options.reading);
  warnOf(set.forEach([](const Picture&, const Truth&) { return [] {}; }, stop));
  return set;
}

std::vector<std::filesystem::path> filesToKeep(const TrainOptions& options, const ValidationSet& set) {
  std::vector<std::filesystem::path> kept = filesOf(set.images());
  kept.insert(kept.end(), options.validation.begin(), options.validation.end());
  if (!options.recipe.baseModel.empty()) kept.push_back(modelFileAt(options.recipe.baseModel));
  return kept;
}

}  // namespace

RunValidation::RunValidation(const TrainOptions& options, std::stop_token stop)
    : stop_(std::move(stop)),
      folder_(options.folder),
      hasChecks_(options.checks.any()),
      set_(decodedOnce(options, stop_)),
      checks_(options, filesToKeep(options, set_)) {}

StageValidated RunValidation::check(const FinishedModel& model, const Backend& backend) const {
  return checkStage(FlatCascade(model), set_, backend, stop_);
}

void RunValidation::writeReport(const FinishedModel& model, const Backend& backend,
                                const EventSink& emit) const {
  const NamedModel named{(folder_ / "cascade.xml").string(), FlatCascade(model)};
  const Validation validation = validate({named}, set_, {}, backend, true, stop_);
  const CheckResults results = checks_.run(validation, set_, backend, stop_);
  if (hasChecks_) emit(ModelChecked{checksText(validation, results)});
  const auto path = TrainingFolder(folder_).saveReport(htmlReport(validation, results));
  spdlog::info("the report is {}", path.string());
}

}  // namespace cascade
