#pragma once

// What every program does around its work: diagnostics on standard error, and an exit code.

#include <spdlog/common.h>

#include <filesystem>
#include <functional>

namespace cascade {

struct LogOptions {
  spdlog::level::level_enum level = spdlog::level::info;
  bool quiet = false;          ///< standard error gets only warnings and errors
  std::filesystem::path file;  ///< appended to; `quiet` does not apply
};

void configureLog(const LogOptions& options);

/// To standard output, flushed, since scripts read it live.
void printNow(const std::string& text);

/// Runs `work`, and logs what it throws. Returns 0, 2 for a UsageError, or 1 for any other failure.
int runProgram(const char* name, const std::function<void()>& work);

}  // namespace cascade
