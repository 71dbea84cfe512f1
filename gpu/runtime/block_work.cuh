#pragma once

// One launch for items of any sizes: each has a run of thread blocks, and knows where it starts.

#include "features/geometry.hpp"
#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

/// The compiler cannot know this of a pointer that a kernel reads from memory.
template <class T>
__device__ T* inGlobalMemory(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// Words that the kernel does not write. Left to itself, the compiler takes up to four instructions for each
/// address, and keeps each offset in two registers.
struct ReadOnlyWords {
  const uint32_t* first;

  __device__ uint32_t operator[](int index) const {
    const uint32_t* word;
    asm("mad.wide.s32 %0, %1, 4, %2;" : "=l"(word) : "r"(index), "l"(first));
    return __ldg(word);
  }
};

/// The last of `count` items whose `firstBlock` is not past this thread block, which comes after `launched`
/// others.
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

/// Running sums across the warp, continued from `carry`, which becomes the last of them.
inline __device__ uint32_t runningSum(uint32_t value, uint32_t& carry) {
  const int lane = threadIdx.x % lanesPerWarp;
  for (int shift = 1; shift < lanesPerWarp; shift *= 2) {
    const uint32_t before = __shfl_up_sync(allLanes, value, shift);
    if (lane >= shift) value += before;
  }
  value += carry;
  carry = __shfl_sync(allLanes, value, lanesPerWarp - 1);
  return value;
}

}  // namespace cascade
