#pragma once

// The one reader of images, in whatever form users bring them. docs/inputs.md lists the forms.

#include "samples/dataset/image_set.hpp"
#include "samples/formats/read_settings.hpp"

namespace cascade {

/// Reads folders, lists, info lists, annotations, images and videos, and joins them in order. Objects of
/// other classes are left out. No image is decoded, but for the frames of videos.
ImageSet readDataset(const Dataset& data, Purpose purpose, const ReadRules& rules = {});

}  // namespace cascade
