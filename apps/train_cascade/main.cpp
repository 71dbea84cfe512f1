#include <spdlog/spdlog.h>
#include <unistd.h>

#include <future>

#include "apps/train_cascade/classic_report.hpp"
#include "apps/train_cascade/progress_line.hpp"
#include "trainer/input_check.hpp"
#include "trainer/train.hpp"

namespace cascade {
namespace {

void run(const TrainCommand& command) {
  if (!startProgram(command.words)) return;
  const LogOptions& log = command.words.log;
  const auto threads = limitThreads(command.threadCount);
  if (command.checkOnly) return printNow(checkInputs(command.training));

  std::future<Backend> opening = std::async(std::launch::async, openBackend, command.device);
  Backend backend;

  ProgressLine progress;
  const bool showsProgress = !log.quiet && log.level <= spdlog::level::info && isatty(STDERR_FILENO) != 0;
  const Timings timings = train(
      command.training, [&]() -> Backend& { return backend = opening.get(); },
      [&](const Event& event) {
        if (showsProgress) progress.update(event);
        if (!log.quiet) printNow(classicReport(event, command.buffers));
      });
  // cascade-bench reads this line.
  spdlog::debug("seconds: decoding {:.3f} mining {:.3f} evaluation {:.3f} search {:.3f} saving {:.3f}",
                timings.decoding.count(), timings.mining.count(), timings.evaluation.count(),
                timings.search.count(), timings.saving.count());
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("train-cascade",
                             [&] { cascade::run(cascade::parseTrainCommand({argv + 1, argv + argc})); });
}
