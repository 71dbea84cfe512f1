#pragma once

// Finds the picture that each annotation means. Exports are moved, renamed and partly copied, so a path
// seldom holds as it is written, and many folders have a 0001.jpg.

#include "samples/formats/description.hpp"
#include "samples/formats/folder_words.hpp"

namespace cascade {

/// Sets the `file` of each description that has a name. It stays empty if the picture is not there, or if the
/// only one of that name belongs to another folder's annotations. Doubt becomes the description's `problem`.
void matchPictures(std::span<Description> descriptions, const FileTree& tree);

/// The distinctive words by which a description speaks of its picture's folder.
Words wordsSaidBy(const Description& description, const FileTree& tree);

}  // namespace cascade
