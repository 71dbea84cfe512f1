#pragma once

// Users often name one half of an export: its pictures, or its annotations. The other half lies around it.

#include "samples/formats/file_tree.hpp"
#include "samples/formats/read_settings.hpp"

namespace cascade {

/// The files of `folder`, with the annotations around it if it has pictures, and otherwise with the pictures.
FileTree treeAroundFolder(const std::filesystem::path& folder, const ReadSettings& options);

/// The files among which an annotation file's pictures may be.
FileTree treeAroundFile(const std::filesystem::path& file, const ReadSettings& options);

/// Whether it is named as the pictures of an export or of a split are, or lies in such a folder of pictures.
bool isPartOfExport(const std::filesystem::path& folder);

/// The files that are named after the pictures, beside them or under labels/ or the like in place of images/.
FileTree::Paths sidecarsOf(const FileTree::Paths& images);

}  // namespace cascade
