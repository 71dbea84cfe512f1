#pragma once

#include <string>
#include <vector>

#include "apps/common/parsed_words.hpp"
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
  bool checkOnly = false;
  ParsedWords words;
};

/// Throws UsageError.
TrainCommand parseTrainCommand(const std::vector<std::string>& words);

}  // namespace cascade
