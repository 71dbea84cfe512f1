#pragma once

#include <memory>
#include <optional>

#include "features/base/device_queue.hpp"

struct CUstream_st;

namespace cascade {

/// Opens a queue for HOG, SURF and filters on that GPU. Without a `stream` it creates one of its own.
std::shared_ptr<DeviceQueue> makeCudaQueue(int device, std::optional<CUstream_st*> stream);

}  // namespace cascade
