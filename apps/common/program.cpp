#include "apps/common/program.hpp"

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <tbb/global_control.h>
#include <tbb/info.h>

#include <csignal>
#include <opencv2/core/utility.hpp>
#include <opencv2/core/utils/logger.hpp>

#include "features/base/interruption.hpp"
#include "trainer/backend/machine_limits.hpp"

namespace cascade {
namespace {

/// The reader of standard output has gone, as head does when it has enough.
class ClosedPipe : public std::exception {};

void configureLog(const Command& command) {
  const auto logger = spdlog::default_logger();
  logger->set_level(command.logLevel);
  if (command.quiet) logger->sinks().front()->set_level(spdlog::level::warn);
  if (command.logFile.empty()) return;
  command.guard().openLog(command.logFile, outputs::textLog);
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(command.logFile.string());
  file->set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  logger->sinks().push_back(file);
  logger->flush_on(spdlog::level::trace);
}

}  // namespace

void printNow(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

void printResult(const std::string& text) {
  printNow(text);
  if (std::ferror(stdout) == 0) return;
  if (errno == EPIPE) throw ClosedPipe();
  throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
}

void limitThreads(int count) {
  const int cores = std::min(tbb::info::default_concurrency(), readMachineLimits().allottedCores);
  // It is never lifted, since TBB would then start threads for a process that is about to end.
  [[maybe_unused]] static const auto* limit = new tbb::global_control(
      tbb::global_control::max_allowed_parallelism, count > 0 ? std::min(count, cores) : cores);
  if (count > 0) cv::setNumThreads(std::min(count, cv::getNumThreads()));
}

bool startProgram(Command& command) {
  printNow(command.reply);
  if (!command.reply.empty()) return false;
  configureLog(command);
  for (const std::string& warning : command.warnings) spdlog::warn("{}", warning);
  limitThreads(command.context.threads);
  command.context.onEvent = [&command, onOthers = command.context.onEvent](const Event& event) {
    constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn};
    if (const auto* message = std::get_if<Message>(&event)) {
      spdlog::log(levels.at(static_cast<size_t>(message->level)), "{}",
                  withFlags(message->text, command.fields));
    } else if (onOthers) {
      onOthers(event);
    }
  };
  return true;
}

int runProgram(const char* name, const std::function<void()>& work) {
  spdlog::set_default_logger(spdlog::stderr_color_mt(name));
  spdlog::set_pattern("%n: %^%l%$: %v");
  cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
  // A write then fails, and can be reported or passed over, where the signal would end the program unseen.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
  try {
    work();
    return 0;
  } catch (const UsageError& error) {
    spdlog::error("{}. See {} --help", withFlags(error.what()), name);
    return 2;
  } catch (const GateFailure& error) {
    spdlog::error("{}", withFlags(error.what()));
    return poorResultExitCode;
  } catch (const Interrupted&) {
    return interruptedExitCode;
  } catch (const ClosedPipe&) {
    return 128 + SIGPIPE;
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory");
  } catch (const std::exception& error) {
    spdlog::error("{}", withFlags(error.what()));
  }
  return 1;
}

}  // namespace cascade
