#pragma once

#include "samples/dataset/dataset.hpp"
#include "samples/formats/read_options.hpp"

namespace cascade {

/// Reads a list with one image a line, or an info list: `path count x y width height ...`.
Dataset readImageList(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace cascade
