#pragma once

// A file of boxes that no format recognises must not pass for clutter, or whole pictures would be taken for
// the object, and objects for background.

#include <set>

#include "samples/formats/document.hpp"
#include "samples/formats/file_tree.hpp"

namespace cascade {

/// False for prose, programs, logs and backups, which are never taken for annotations.
bool mayHoldAnnotations(const std::filesystem::path& file);

/// Throws if the file seems to hold the boxes of a picture that is not among `described`, which are keys of
/// the tree. `damage` is why it could not be parsed, if that is so.
void refuseIfAnnotation(Document& stray, const std::string& damage, const FileTree& tree,
                        const std::set<std::filesystem::path>& described);

}  // namespace cascade
