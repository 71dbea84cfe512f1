#pragma once

#include <functional>

#include "features/base/device_queue.hpp"

namespace cascade {

/// The library's `auto`. It calls `openBest` when it first has use for a GPU, and keeps those filters on the
/// CPU that would not repay their transfers. No choice depends on a clock, so a program repeats its bytes.
std::shared_ptr<DeviceQueue> makeAutomaticQueue(std::function<std::shared_ptr<DeviceQueue>()> openBest);

}  // namespace cascade
