#pragma once

// A list of hits on the GPU has a budget. Where there are more hits, the scan is repeated, and each pass
// keeps a share of them.

#include <bit>
#include <cstdint>

#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

struct HitShare {
  uint32_t number = 0;
  uint32_t count = 1;  ///< a power of two

  __device__ bool has(uint32_t level, uint32_t x, uint32_t y) const {
    uint32_t mixed = (level * 0x9E3779B1U + x) * 0x85EBCA6BU + y;
    mixed = (mixed ^ mixed >> 15) * 0xC2B2AE35U;
    return (mixed >> 8 & (count - 1)) == number;
  }
};

/// The largest power of two of such items that fit, though never so few that passes abound.
inline size_t hitCapacity(size_t budgetBytes, size_t itemBytes) {
  return std::bit_floor(std::max<size_t>(budgetBytes / itemBytes, 1024));
}

/// After a pass has found `total` hits, too many for the list. `pass` collects one share, and returns whether
/// that fitted; `restart` forgets what was collected.
template <class Pass, class Restart>
void collectInShares(size_t total, size_t capacity, const Pass& pass, const Restart& restart) {
  for (auto count = static_cast<uint32_t>(std::bit_ceil(total / capacity * 5 / 4 + 2));; count *= 2) {
    restart();
    uint32_t number = 0;
    while (number < count && pass(HitShare{number, count})) ++number;
    if (number == count) return;
  }
}

}  // namespace cascade
