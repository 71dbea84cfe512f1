#pragma once

#include <string>
#include <vector>

#include "apps/common/parsed_words.hpp"
#include "gpu/device.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Only printed: `--memory` is the budget.
struct BufferHints {
  int valuesMiB = 1024;
  int indicesMiB = 1024;
};

struct TrainCommand {
  TrainingSettings training;
  BufferHints buffers;
  int threadCount = -1;  ///< all cores when negative
  DeviceChoice device;
  bool checkOnly = false;
  bool hashOnly = false;
  std::filesystem::path jsonLog;
  ParsedWords words;
};

/// Throws UsageError.
TrainCommand parseTrainCommand(const std::vector<std::string>& words);

}  // namespace cascade
