#pragma once

#include "samples/dataset/image_set.hpp"
#include "samples/windows/object_patch.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// Chooses a window size with the objects' median aspect ratio, and the area of 24×24 unless the objects are
/// smaller. A side of `given` that is not 0 is kept.
Size windowForObjects(const ImageSet& set, Size given);

/// Chooses the window size for the recipes. If the objects are boxes in whole pictures, the area follows the
/// small ones among them, so that the detector can find those.
Size windowToFindObjects(const ImageSet& set, Size given);

/// The longer side to which pictures can shrink while their small objects stay three times as large as the
/// window. Searching them at a finer scale would take most of the time, and meet no object.
int usefulPictureSide(std::span<const ObjectPatch> objects, Size window);

/// The shapes that a .vec's samples of this area can plausibly have.
std::vector<Size> shapesWithArea(size_t area);

/// Of the shapes with the samples' area, the one in which neighbouring rows of pixels are most alike.
Size likeliestShape(const WindowSet& samples);

/// Whether the rows line up clearly better with width and height exchanged.
bool seemsSwapped(const WindowSet& samples);

}  // namespace cascade
