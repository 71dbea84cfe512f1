#pragma once

// How new labels fit in among the files that a user has.

#include "apps/detect_objects/label_texts.hpp"
#include "samples/dataset/image_set.hpp"

namespace cascade {

/// A label file in `folder` for each entry, or none for a missing picture. It lies beside its picture if
/// `folder` holds them all, and otherwise in the same sub-folder as the picture does among the operands.
/// Throws if two pictures would share one, or one is an input.
std::vector<std::filesystem::path> labelFilesOf(const ImageSet& set,
                                                const std::vector<std::filesystem::path>& operands,
                                                const std::filesystem::path& folder,
                                                const std::string& ending);

/// Throws if `folder` has inputs where a data set with copies of the pictures would have its own files.
void requireRoomForCopies(const std::filesystem::path& folder, const ImageSet& set);

/// Letter case counts only if it tells two apart. The size of `classes` if it is not there.
size_t placeAmong(const ClassList& classes, const std::string& label);

/// If YOLO's classes are named in `folder`, or with `looksAbove` up to two folders higher, `classes` become
/// those, and this returns true. Throws if one is missing there, unless that list is free to be replaced.
bool joinClassesAt(const std::filesystem::path& folder, bool looksAbove, bool overwrites, ClassList& classes);

}  // namespace cascade
