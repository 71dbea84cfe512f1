#include "apps/common/program.hpp"

namespace cascade {
namespace {

void run(const std::vector<std::string>& words) {
  std::vector<std::filesystem::path> paths;
  Dataset truth;
  ValidateOptions options;
  const Fields own{field("model", paths, "Models' folders, cascades, HOG files, hog:people or hog:daimler"),
                   field("truth", truth, "An info list, or annotated images")};
  Command command;
  command.parse(
      {"validate-cascade", "Measures detectors on annotated images. A failed gate gives exit code 3.",
       own + fieldsOf(options) + fieldsOf(truth.reading), "device threads", true},
      words);
  if (!startProgram(command)) return;
  if (!command.operands.empty())
    throw UsageError("{} belongs to no option", shortened(command.operands.front().string()));
  if (paths.empty() && options.results.empty())
    throw UsageError("--model is required, unless there are --results");
  if (truth.empty()) throw UsageError("--truth is required");
  for (Dataset* data : {&options.negatives, &options.positives, &options.checks.leakage})
    data->reading = truth.reading;

  std::vector<Model> models;
  std::ranges::transform(paths, std::back_inserter(models), Model::load);
  const Validation validation = validate(models, truth, options, command.context);
  if (!command.quiet) printResult(validation.text);
  if (!validation.failedGates.empty()) throw GateFailure("{}", fmt::join(validation.failedGates, "; "));
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("validate-cascade", [&] { cascade::run({argv + 1, argv + argc}); });
}
