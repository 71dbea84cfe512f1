#pragma once

// Device helpers that make the compiler emit particular instructions.

#include "gpu/runtime/cuda_support.cuh"

namespace cascade {

/// Tells the compiler that a pointer is to global memory, which it cannot know of one loaded from memory.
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

/// 1 / `value`, to one unit in the last place, for values of at least 1.
inline __device__ float roughInverse(float value) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

/// An inclusive prefix sum across the warp, continued from `carry`, which becomes the last lane's sum.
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
