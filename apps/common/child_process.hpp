#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "trainer/backend/stopwatch.hpp"

namespace cascade {

/// A new folder among the system's temporary files, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

struct ProcessResult {
  int exitCode = 0;  ///< 128 plus the signal, if one ended it
  std::string output;
  std::string errors;
  Seconds wallTime{};
  size_t peakBytes = 0;
};

/// Another program, run without a shell.
class ChildProcess {
 public:
  ChildProcess(std::vector<std::string> command, const std::filesystem::path& workingFolder);

  pid_t id() const { return id_; }
  std::string outputSoFar() const;
  ProcessResult wait();

 private:
  ScratchFolder captured_;
  Stopwatch watch_;
  pid_t id_ = 0;
};

}  // namespace cascade
