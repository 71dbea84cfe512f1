#pragma once

// Annotations from around a folder may be its own, or those of another data set with the same file names.

#include "samples/formats/description.hpp"

namespace cascade {

/// Drops the descriptions from outside `folder` that do not clearly speak of its pictures. Where objects are
/// sought, it throws for labels that fit too well to be ignored and too badly to be trusted.
void keepOwnAmongBorrowed(std::vector<Description>& descriptions, const std::filesystem::path& folder,
                          Purpose purpose);

}  // namespace cascade
