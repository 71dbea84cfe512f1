#pragma once

#include <optional>
#include <string_view>

#include "gpu/interface/image_features.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/backend/memory_limit.hpp"

namespace cascade {

struct DeviceChoice {
  enum class Kind : uint8_t { automatic, cpu, cuda };
  Kind kind = Kind::automatic;
  int index = 0;                ///< for `cuda`
  MemoryLimit memory = {};      ///< of a back end on the GPU
  MemoryLimit hostMemory = {};  ///< of which a GPU that shares the host's memory gets a part
};

/// Reads `auto`, `cpu`, `cuda` or `cuda:N`.
std::optional<DeviceChoice> parseDevice(std::string_view text);

/// The one place where a device is chosen. `automatic` takes the GPU with most free memory, or the CPU when
/// that cannot be used, and the description then says why; `cuda` throws instead. The same holds later on, if
/// the GPU's memory runs out.
CascadeEngines openEngines(DeviceChoice choice);

/// The same for HOG, SURF and filters. Unlike the library's `auto`, it gives all their work to one device.
BasicDevice openDevice(DeviceChoice choice);

}  // namespace cascade
