#pragma once

#include <string>
#include <vector>

#include "apps/common/program.hpp"
#include "gpu/device.hpp"
#include "trainer/train_options.hpp"

namespace cascade {

/// Only printed: memory sizes itself.
struct BufferHints {
  int valuesMiB = 1024;
  int indicesMiB = 1024;
};

struct TrainCommand {
  TrainOptions training;
  BufferHints buffers;
  int threadCount = -1;  ///< all cores when negative
  DeviceChoice device;
  LogOptions log;
  std::string reply;  ///< to `--help` or `--version`; if set, nothing is to be trained
  std::vector<std::string> warnings;
};

/// Throws UsageError.
TrainCommand parseTrainCommand(const std::vector<std::string>& words);

}  // namespace cascade
