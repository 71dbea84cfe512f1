#include "apps/common/program.hpp"

#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>
#include <tbb/info.h>

#include <csignal>
#include <opencv2/core/utils/logger.hpp>

#include "apps/common/parsed_words.hpp"
#include "features/base/errors.hpp"
#include "features/base/interruption.hpp"
#include "trainer/backend/machine_limits.hpp"

namespace cascade {
namespace {

/// The reader of standard output has gone, as head does when it has enough.
class ClosedPipe : public std::exception {};

void configureLog(const LogOptions& options, OutputGuard& guard) {
  const auto logger = spdlog::default_logger();
  logger->set_level(options.level);
  if (options.quiet) logger->sinks().front()->set_level(spdlog::level::warn);
  if (options.file.empty()) return;
  guard.openLog(options.file, outputs::textLog);
  const auto file = std::make_shared<spdlog::sinks::basic_file_sink_mt>(options.file.string());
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

tbb::global_control limitThreads(int count) {
  const int cores = std::min(tbb::info::default_concurrency(), readMachineLimits().allottedCores);
  return {tbb::global_control::max_allowed_parallelism,
          static_cast<size_t>(count < 0 ? cores : std::clamp(count, 1, cores))};
}

bool startProgram(const ParsedWords& parsed) {
  if (!parsed.reply.empty()) {
    printNow(parsed.reply);
    return false;
  }
  configureLog(parsed.log, *parsed.guard);
  for (const std::string& warning : parsed.warnings) spdlog::warn("{}", warning);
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
    spdlog::error("{}. See {} --help", error.what(), name);
    return 2;
  } catch (const GateFailure& error) {
    spdlog::error("{}", error.what());
    return poorResultExitCode;
  } catch (const Interrupted&) {
    return interruptedExitCode;
  } catch (const ClosedPipe&) {
    return 128 + SIGPIPE;
  } catch (const std::bad_alloc&) {
    spdlog::error("out of memory");
  } catch (const std::exception& error) {
    spdlog::error("{}", error.what());
  }
  return 1;
}

}  // namespace cascade
