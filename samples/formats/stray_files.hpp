#pragma once

// A file of boxes that no format recognises must not pass for clutter, or whole pictures would be taken for
// the object, and objects for background.

#include <functional>

#include "samples/formats/document.hpp"
#include "samples/formats/file_tree.hpp"

namespace cascade {

/// False for prose, programs, logs and backups, which are never taken for annotations.
bool mayHoldAnnotations(const std::filesystem::path& file);

/// Whether it has a name such as annotations.csv or gt.txt.
bool isCalledAnnotations(const Document& document);

struct StrayContext {
  const FileTree& tree;
  /// Whether a picture would be used, and has no annotation.
  std::function<bool(const std::filesystem::path&)> lacksBoxes;
  bool hasAnnotations = false;  ///< for any picture
};

/// Throws if the file seems to hold the boxes of a picture that lacks them. `damage` is why it could not be
/// parsed, if that is so.
void refuseIfAnnotation(Document& stray, const std::string& damage, const StrayContext& context);

}  // namespace cascade
