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

/// 1 / √`value`, to two units in the last place, for values of at least 1.
inline __device__ float roughInverseRoot(float value) {
  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

/// The number of the highest bit that is set. There must be one.
inline __device__ int highestBit(uint32_t bits) {
  int number;
  asm("bfind.u32 %0, %1;" : "=r"(number) : "r"(bits));
  __builtin_assume(number >= 0 && number < 32);
  return number;
}

/// The sum over the warp, in every lane.
inline __device__ uint32_t warpSum(uint32_t value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(allLanes, value);
#else
  for (int other = lanesPerWarp / 2; other > 0; other /= 2) value += __shfl_xor_sync(allLanes, value, other);
  return value;
#endif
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
