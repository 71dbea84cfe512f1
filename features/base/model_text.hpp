#pragma once

#include <filesystem>
#include <string>

namespace cascade {

/// Up to `count` bytes, unpacked if the file is gzipped, as OpenCV's models may be.
std::string readUnzippedStart(const std::filesystem::path& path, size_t count);

/// All of a model or another XML file. Throws if it is what a failed download leaves in its place.
std::string readModelText(const std::filesystem::path& path);

}  // namespace cascade
