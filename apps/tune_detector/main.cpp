#include "apps/common/program.hpp"
#include "trainer/tuning/tune.hpp"

namespace cascade {
namespace {

void tuneAndPrint(const std::vector<std::string>& words) {
  std::filesystem::path model;
  Dataset truth;
  TuneOptions options;
  const Fields own{field("model", model, "A model's folder, a cascade, a HOG file, hog:people or hog:daimler")
                       .reads("PATH"),
                   field("truth", truth, "Annotated pictures that it was not trained on")};
  Command command;
  command.parse(
      {"tune-detector",
       "Tries a model's settings, and prints their average precision against their time for a frame.",
       own + fieldsOf(options) + fieldsOf(truth.reading), "device threads", true},
      words);
  if (!startProgram(command)) return;
  if (!command.operands.empty())
    throw UsageError("{} belongs to no option", shortened(command.operands.front().string()));
  if (model.empty() || truth.empty()) throw UsageError("--model and --truth are required");

  const Tuning tuning = tune(Model::load(model), truth, options, command.context);
  if (!command.quiet) printResult(withFlags(tuning.text));
  if (tuning.best) return;
  throw GateFailure(
      "no setting is that quick: the quickest takes {:.2f} ms. Try a larger --scale-factor or --min-size, or "
      "smaller frames",
      tuning.settings.front().milliseconds);
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("tune-detector", [&] { cascade::tuneAndPrint({argv + 1, argv + argc}); });
}
