#pragma once

// Marks arithmetic that the CPU and the GPU both run. It is always inlined, so that a loop compiled for
// wider vector instructions takes it along.
#ifdef __CUDACC__
#define HOST_DEVICE __host__ __device__ __forceinline__
#else
#define HOST_DEVICE inline __attribute__((always_inline))
#endif
