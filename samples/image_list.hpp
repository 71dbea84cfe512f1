#pragma once

#include "samples/image_set.hpp"

namespace cascade {

/// Reads a list with one image a line, or an info list: `path count x y width height ...`.
ImageSet readImageList(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace cascade
