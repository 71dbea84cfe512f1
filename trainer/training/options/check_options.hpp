#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "features/base/device_queue.hpp"

namespace cascade {

/// Each call gives another stream, for another thread.
using DeviceOpener = std::function<BasicDevice()>;

/// The checks that a validation can be followed by.
struct CheckOptions {
  bool robustness = false;
  bool hog = false;
  std::filesystem::path hogModel;  ///< loaded in place of training one
  std::filesystem::path savedHog;
  std::vector<std::filesystem::path> leakage;  ///< the training images
  DeviceOpener openDevice = cpuDevice;

  bool any() const { return robustness || hog || !leakage.empty(); }
  bool trainsHog() const { return hog && hogModel.empty(); }
};

}  // namespace cascade
