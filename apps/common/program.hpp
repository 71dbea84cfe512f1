#pragma once

// What every program does around its work: diagnostics on standard error, and an exit code.

#include <spdlog/common.h>
#include <tbb/global_control.h>

#include <filesystem>
#include <functional>

#include "features/base/errors.hpp"

namespace cascade {

struct LogOptions {
  spdlog::level::level_enum level = spdlog::level::info;
  bool quiet = false;          ///< standard error gets only warnings and errors
  std::filesystem::path file;  ///< appended to; `quiet` does not apply
};

/// To standard output, flushed, since scripts read it live.
void printNow(const std::string& text);
/// The same for text that is the program's result, so it throws if that cannot be written.
void printResult(const std::string& text);

/// While the result lives. Negative means all the cores that the process may use.
tbb::global_control limitThreads(int count);

/// For a GateFailure.
inline constexpr int poorResultExitCode = 3;
/// EX_TEMPFAIL: the same command will go on from here.
inline constexpr int interruptedExitCode = 75;

/// Runs `work`, and logs what it throws. Returns 0, 2 for a UsageError, `poorResultExitCode`,
/// `interruptedExitCode`, a shell's 141 if the results' pipe was closed, or otherwise 1.
int runProgram(const char* name, const std::function<void()>& work);

}  // namespace cascade
