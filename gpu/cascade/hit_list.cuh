#pragma once

// The GPU's list of hits has a fixed capacity. If a scan finds more, it is repeated in several passes, and
// each pass keeps one share of the hits, chosen by a hash of their position.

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

/// The largest power of two of such items that fits the budget, but at least 1,024, to keep the passes few.
inline size_t hitCapacity(size_t budgetBytes, size_t itemBytes) {
  return std::bit_floor(std::max<size_t>(budgetBytes / itemBytes, 1024));
}

/// Repeats a scan whose `total` hits overflowed the list. `pass` collects one share, and returns whether the
/// share fitted; `restart` discards what was collected.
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
