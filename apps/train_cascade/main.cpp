#include <spdlog/spdlog.h>
#include <unistd.h>

#include <future>

#include "apps/train_cascade/classic_report.hpp"
#include "apps/train_cascade/json_log.hpp"
#include "apps/train_cascade/progress_line.hpp"
#include "apps/train_cascade/stop_watcher.hpp"
#include "trainer/train.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/input_report.hpp"

namespace cascade {
namespace {

void trainAndReport(const TrainCommand& command, JsonLog& json) {
  const LogOptions& log = command.words.log;
  const StopWatcher watcher([&] { json.addExit(interruptedExitCode); });
  std::future<CascadeEngines> opening = std::async(std::launch::async, openEngines, command.device);
  CascadeEngines engines;

  ProgressLine progress;
  const bool showsProgress = !log.quiet && log.level <= spdlog::level::info && isatty(STDERR_FILENO) != 0;
  const Timings timings = train(
      command.training, [&]() -> CascadeEngines& { return engines = opening.get(); },
      [&](const Event& event) {
        const std::string text = log.quiet ? "" : classicReport(event, command.buffers);
        showsProgress ? progress.update(event, text) : printNow(text);
        json.add(event);
      },
      watcher.token());
  json.add(timings);
  // cascade-bench reads this line.
  spdlog::debug("seconds: decoding {:.3f} mining {:.3f} evaluation {:.3f} search {:.3f} saving {:.3f}",
                timings.decoding.count(), timings.mining.count(), timings.evaluation.count(),
                timings.search.count(), timings.saving.count());
}

void run(const TrainCommand& command, JsonLog& json) {
  OutputGuard& guard = *command.words.guard;
  if (!command.training.folder.empty()) {
    guard.reserve([folder = resolvedPath(command.training.folder / "x").parent_path()](
                      const std::filesystem::path& file) {
      return file.parent_path() == folder && TrainingFolder::usesNameOf(file);
    });
  }
  if (command.words.reply.empty() && !command.jsonLog.empty()) {
    guard.openLog(command.jsonLog, outputs::jsonLog);
    json.open(command.jsonLog);
  }
  if (!startProgram(command.words)) return;
  const auto threads = limitThreads(command.threadCount);
  if (command.hashOnly) return printResult(inputHashes(command.training));
  if (command.checkOnly) return printResult(inputReport(command.training));
  trainAndReport(command, json);
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  cascade::JsonLog json;
  const int code = cascade::runProgram(
      "train-cascade", [&] { cascade::run(cascade::parseTrainCommand({argv + 1, argv + argc}), json); });
  json.addExit(code);
  return code;
}
