#pragma once

#include <cstddef>
#include <optional>

namespace cascade {

/// What the user allows of a memory. With neither, training chooses.
struct MemoryLimit {
  std::optional<size_t> bytes = {};
  std::optional<double> share = {};  ///< of what is free
};

}  // namespace cascade
