#pragma once

#include <string>

namespace cascade {

/// No vector loop takes more 32-bit lanes than this, so buffers are padded by as much.
inline constexpr int maxLanes = 16;

/// The instruction set that the CPU loops use on this machine, such as "AVX2".
std::string vectorInstructionsName();

}  // namespace cascade
