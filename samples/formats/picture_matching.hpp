#pragma once

// Finds the picture that each annotation means. Exports are moved, renamed and partly copied, so a path
// seldom holds as it is written, and many folders have a 0001.jpg.

#include <functional>

#include "samples/formats/description.hpp"

namespace cascade {

struct MatchOptions {
  std::filesystem::path imageRoot;  ///< its pictures are taken whatever their folders are called
  /// If set, and if it accepts any picture of a name, the others of that name do not count.
  std::function<bool(const std::filesystem::path&)> isPreferred = {};
};

/// Sets the `file` of each description that has a name. It stays empty if the picture is not there, or if the
/// only one of that name belongs to another folder's annotations. Doubt becomes the description's `problem`.
void matchPictures(std::span<Description> descriptions, const FileTree& tree, const MatchOptions& options);

}  // namespace cascade
