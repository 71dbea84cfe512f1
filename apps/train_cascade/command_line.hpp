#pragma once

#include "apps/common/command_line.hpp"

namespace cascade {

struct TrainCommand : Command {
  /// Throws UsageError.
  explicit TrainCommand(const std::vector<std::string>& words);

  Dataset positives;
  TrainOptions options;
  TrainingSettings settings;  ///< of those two
  int valueBufferMiB = 1024;  ///< these two are only printed: --memory is the budget
  int indexBufferMiB = 1024;
  bool reportsInputs = false;
  bool hashesInputs = false;
  std::filesystem::path jsonLog;

 private:
  int threadCount_ = -1;
  bool isBoost_ = true;
};

}  // namespace cascade
