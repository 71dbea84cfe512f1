#pragma once

// From a model's results on held-out images to the settings to use, what would help most, and whether it is
// of use.

#include "trainer/training/recipe/evidence.hpp"

namespace cascade {

/// The sizes to search: those of the objects with room on both sides. Crops say nothing of them.
PyramidOptions pyramidFor(std::span<const ObjectPatch> objects, Size window, bool areInPictures);

Assessment diagnose(const Evidence& evidence);

}  // namespace cascade
