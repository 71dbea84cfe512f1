#pragma once

#include <cstddef>
#include <vector>

#include "features/base/geometry.hpp"

namespace cascade {

/// Bytes that start at a cache line. Growing loses them.
class TableBuffer {
 public:
  std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }

  void reserve(size_t bytes) {
    if (bytes <= lines_.size() * sizeof(Line)) return;
    lines_ = std::vector<Line>();
    lines_.resize(divideUp(bytes, sizeof(Line)));
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines_;
};

}  // namespace cascade
