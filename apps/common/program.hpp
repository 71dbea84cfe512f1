#pragma once

// What every program does around its work: diagnostics on standard error, and an exit code.

#include "apps/common/command_line.hpp"

namespace cascade {

/// To standard output, flushed, since scripts read it live.
void printNow(const std::string& text);
/// The same for text that is the program's result, so it throws if that cannot be written.
void printResult(const std::string& text);

/// Prints the reply and returns false. Or it sets up the log, for the library's messages too, gives the
/// warnings, limits the threads and returns true.
bool startProgram(Command& command);

/// For the whole process, OpenCV's too. 0 means all the cores that it may use.
void limitThreads(int count);

/// For a GateFailure.
inline constexpr int poorResultExitCode = 3;
/// EX_TEMPFAIL: the same command will go on from here.
inline constexpr int interruptedExitCode = 75;

/// Runs `work`, and logs what it throws. Returns 0, 2 for a UsageError, `poorResultExitCode`,
/// `interruptedExitCode`, a shell's 141 if the results' pipe was closed, or otherwise 1.
int runProgram(const char* name, const std::function<void()>& work);

}  // namespace cascade
