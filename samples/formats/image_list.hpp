#pragma once

#include "samples/dataset/image_set.hpp"
#include "samples/formats/read_options.hpp"

namespace cascade {

/// Reads a list with one image a line, or an info list: `path count x y width height ...`.
ImageSet readImageList(const std::filesystem::path& path, const ReadSettings& options);

}  // namespace cascade
