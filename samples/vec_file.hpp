#pragma once

#include <filesystem>

#include "samples/window_set.hpp"

namespace cascade {

/// Reads every whole sample. A .vec stores only its samples' area, so the caller gives their shape.
WindowSet readVec(const std::filesystem::path& path, Size window);

void writeVec(const std::filesystem::path& path, const WindowSet& samples);

}  // namespace cascade
