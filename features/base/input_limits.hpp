#pragma once

// Past these, input is refused before it is read. docs/inputs.md states them.

#include <cstddef>

namespace cascade {

/// Lists, label files and options; and anything that comes through a pipe, whose size is not known ahead.
inline constexpr size_t mostTextBytes = size_t{64} << 20;
inline constexpr size_t mostXmlBytes = size_t{256} << 20;
inline constexpr size_t mostJsonBytes = size_t{1} << 30;
inline constexpr size_t mostVecBytes = size_t{4} << 30;
inline constexpr size_t mostImageFileBytes = size_t{1} << 30;
inline constexpr size_t mostImagePixels = size_t{1} << 28;
inline constexpr int longestImageSide = 65535;
inline constexpr int deepestNesting = 100;
inline constexpr size_t mostBoxesPerImage = 10'000;

}  // namespace cascade
