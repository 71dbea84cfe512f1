#pragma once

// Lets one kernel launch cover items of different sizes: each item owns a run of consecutive thread blocks.

#include "features/base/geometry.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

/// Finds this thread block's item by binary search. `launched` counts the blocks of earlier launches.
template <class Item>
__device__ const Item& itemOfBlock(const Item* items, int count, uint32_t Item::* firstBlock,
                                   uint32_t launched = 0) {
  int low = 0;
  for (int high = count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (items[middle].*firstBlock <= launched + blockIdx.x ? low : high) = middle;
  }
  return items[low];
}

/// The same in two or three steps, for kernels with many items and short blocks. The whole warp must call it.
template <class Item>
__device__ const Item& itemOfBlockByWarp(const Item* items, int count, uint32_t Item::* firstBlock,
                                         uint32_t launched = 0) {
  const int lane = threadIdx.x % lanesPerWarp;
  int low = 0;
  for (int shift = (31 - __clz(count)) / 5 * 5; shift >= 0; shift -= 5) {
    const int item = low + (lane << shift);
    const bool hasBegun = item < count && items[item].*firstBlock <= launched + blockIdx.x;
    low += (__popc(__ballot_sync(allLanes, hasBegun)) - 1) << shift;
  }
  return items[low];
}

template <class Item>
struct BlockWork {
  const Item* items = nullptr;
  int count = 0;

  struct Share {
    const Item* item;
    uint32_t index;  ///< among the threads of that item
  };

  __device__ const Item& itemOfBlock(uint32_t Item::* firstBlock) const {
    return cascade::itemOfBlock(items, count, firstBlock);
  }

  __device__ Share shareOfThread(uint32_t Item::* firstBlock) const {
    const Item& item = itemOfBlock(firstBlock);
    return {&item, (blockIdx.x - item.*firstBlock) * blockDim.x + threadIdx.x};
  }
};

struct BlockCount {
  uint32_t total = 0;

  /// Adds blocks for so many pieces of work, and returns the first.
  uint32_t add(size_t pieces, size_t perBlock) {
    const size_t end = total + divideUp(pieces, perBlock);
    if (end > INT32_MAX) throw CudaError("the work is too large for one launch on the GPU");
    return std::exchange(total, static_cast<uint32_t>(end));
  }
};

}  // namespace cascade
