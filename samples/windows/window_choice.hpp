#pragma once

#include "samples/dataset/image_set.hpp"
#include "samples/windows/object_patch.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// A window of the objects' usual shape, with the area of 24×24 unless they are smaller. A side of `given`
/// that is not 0 is kept.
Size windowForObjects(const ImageSet& set, Size given);

/// The same for the recipes. Where the objects are boxes in whole pictures, the area follows the smallest of
/// them.
Size windowToFindObjects(const ImageSet& set, Size given);

/// The longer side to which pictures can shrink while their small objects stay three times as large as the
/// window. Searching them at a finer scale would take most of the time, and meet no object.
int usefulPictureSide(std::span<const ObjectPatch> objects, Size window);

/// The shapes that a .vec's samples of this area can plausibly have.
std::vector<Size> shapesWithArea(size_t area);

/// Of those, the one in which the samples' rows line up best.
Size likeliestShape(const WindowSet& samples);

/// Whether the rows line up clearly better with width and height exchanged.
bool seemsSwapped(const WindowSet& samples);

}  // namespace cascade
