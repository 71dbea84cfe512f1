#pragma once

#include "samples/image_set.hpp"

namespace cascade {

/// Reads a folder of images and videos, with its annotations if it has any. `path` may also be one annotation
/// file, whose images are then sought around it.
ImageSet readFolder(const std::filesystem::path& path, const ReadOptions& options, Purpose purpose);

}  // namespace cascade
