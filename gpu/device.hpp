#pragma once

#include <optional>
#include <string_view>

#include "features/image_features.hpp"
#include "trainer/backend.hpp"

namespace cascade {

struct DeviceChoice {
  enum class Kind : uint8_t { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  int index = 0;
};

/// Reads `auto`, `cpu`, `cuda` or `cuda:N`.
std::optional<DeviceChoice> parseDevice(std::string_view text);

/// The one place where a device is chosen. `automatic` takes the CPU when no GPU can be used, and the
/// description then says why; `cuda` throws instead.
Backend openBackend(DeviceChoice choice);

/// The same for HOG, SURF and filters. Unlike the library's `auto`, it gives all their work to one device.
Device openDevice(DeviceChoice choice);

}  // namespace cascade
