#pragma once

#include <filesystem>
#include <vector>

#include "samples/windows/window_set.hpp"

namespace cascade {

/// The samples of .vec files and of folders of them, but for `output` in such a folder, shuffled. They come
/// as rows. Empty files are skipped with a warning.
WindowSet mergeVecs(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& output,
                    int seed);

/// Writes each sample as a PNG file, named by its number.
void unpackSamples(const WindowSet& samples, const std::filesystem::path& folder);

}  // namespace cascade
