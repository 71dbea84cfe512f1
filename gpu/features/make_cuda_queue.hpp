#pragma once

#include <memory>
#include <optional>

#include "features/base/device_queue.hpp"

struct CUstream_st;

namespace cascade {

/// Without a stream it makes one of its own.
std::shared_ptr<DeviceQueue> makeCudaQueue(int device, std::optional<CUstream_st*> stream);

}  // namespace cascade
