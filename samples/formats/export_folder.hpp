#pragma once

#include "samples/dataset/dataset.hpp"
#include "samples/formats/read_options.hpp"

namespace cascade {

/// Reads a folder of images and videos, with its annotations if it has any. `path` may also be one annotation
/// file, whose images are then sought around it.
Dataset readFolder(const std::filesystem::path& path, const ReadOptions& options, Purpose purpose);

}  // namespace cascade
