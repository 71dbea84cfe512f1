#pragma once

// Which pictures a data.yaml or an obj.data gives to each split.

#include "samples/formats/description.hpp"

namespace cascade {

/// A description without boxes for each listed picture, and one with a problem for a split that is not found.
std::vector<Description> listedPictures(const YoloSettings& index, Reading& reading);

/// The folder that the index's `path` names, or else its own.
std::filesystem::path rootOf(const YoloSettings& index);

}  // namespace cascade
