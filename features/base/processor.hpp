#pragma once

#include <string>

namespace cascade {

/// No vector loop takes more 32-bit lanes than this, so buffers are padded by as much.
inline constexpr int maxLanes = 16;

size_t allowedThreads();

/// With the instruction set that the loops use on this machine, such as "CPU, 2 threads, AVX2".
std::string cpuDescription();

}  // namespace cascade
