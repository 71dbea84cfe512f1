#pragma once

#include <filesystem>

#include "features/base/log.hpp"
#include "samples/io/output_guard.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// Reads every whole sample, if any. A .vec stores only their area, so they come as rows of that length.
WindowSet readVecRows(const std::filesystem::path& path, const Log& log = {});

/// Throws unless there are samples, and they fit `window`.
WindowSet shapedAs(WindowSet rows, Size window, const std::filesystem::path& path, const Log& log = {});

/// Throws a UsageError if so many samples would make a file past the limit.
void requireFitsVec(size_t count, Size window);
void writeVec(const OutputFile& file, const WindowSet& samples);

/// The samples of .vec files and of folders of them, but for `output` in such a folder, shuffled. They come
/// as rows. Empty files are skipped with a warning.
WindowSet mergeVecs(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& output,
                    int seed, const Log& log = {});

/// Writes each sample as a PNG file, named by its number.
void unpackSamples(const WindowSet& samples, const std::filesystem::path& folder);

}  // namespace cascade
