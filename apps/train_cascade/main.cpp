#include <spdlog/spdlog.h>
#include <unistd.h>

#include "apps/common/program.hpp"
#include "apps/train_cascade/classic_report.hpp"
#include "apps/train_cascade/json_log.hpp"
#include "apps/train_cascade/progress_line.hpp"
#include "apps/train_cascade/stop_watcher.hpp"
#include "trainer/train.hpp"
#include "trainer/training/input_hashes.hpp"
#include "trainer/training/input_report.hpp"

namespace cascade {
namespace {

void run(const std::vector<std::string>& words, JsonLog& json) {
  TrainCommand command(words);
  reserveFolder(command.options.folder, command.guard());
  if (command.reply.empty() && !command.jsonLog.empty()) {
    command.guard().openLog(command.jsonLog, outputs::jsonLog);
    json.open(command.jsonLog);
  }
  ProgressLine progress;
  const bool showsProgress =
      !command.quiet && command.logLevel <= spdlog::level::info && isatty(STDERR_FILENO) != 0;
  command.context.onEvent = [&](const Event& event) {
    const std::string text = command.quiet ? "" : classicReport(event, command);
    showsProgress ? progress.update(event, text) : printNow(text);
    json.add(event);
  };
  if (!startProgram(command)) return;
  if (command.hashesInputs) return printResult(inputHashes(command.settings));
  if (command.reportsInputs)
    return printResult(withFlags(inputReport(command.settings, openRuntime(command.context))));

  // CUDA's eight channels to a GPU add 0.1 s to its start and exit. The classic method does one thing at a
  // time.
  if (command.settings.isClassic()) setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
  const StopWatcher watcher([&] { json.addExit(interruptedExitCode); });
  command.context.stop = watcher.token();
  const Timings timings = train(command.positives, command.options, command.context).timings;
  json.add(timings);
  spdlog::debug("seconds: decoding {:.3f} mining {:.3f} evaluation {:.3f} search {:.3f} saving {:.3f}",
                timings.decoding.count(), timings.mining.count(), timings.evaluation.count(),
                timings.search.count(), timings.saving.count());
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) try {
  cascade::JsonLog json;
  const int code = cascade::runProgram("train-cascade", [&] { cascade::run({argv + 1, argv + argc}, json); });
  json.addExit(code);
  return code;
} catch (const std::exception& error) {
  spdlog::error("{}", error.what());
  return 1;
}
