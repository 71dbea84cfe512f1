#pragma once

#include <filesystem>

#include "samples/io/output_guard.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// Reads every whole sample, if any. A .vec stores only their area, so they come as rows of that length.
WindowSet readVecRows(const std::filesystem::path& path);

/// Throws unless there are samples, and they fit `window`.
WindowSet shapedAs(WindowSet rows, Size window, const std::filesystem::path& path);

/// Throws a UsageError if so many samples would make a file past the limit.
void requireFitsVec(size_t count, Size window);
void writeVec(const OutputFile& file, const WindowSet& samples);

}  // namespace cascade
