#pragma once

#include "samples/image_set.hpp"

namespace cascade {

/// Every `step`-th frame from the first, in grey. A video cannot be read at random, so they are kept in a
/// nameless temporary file, which the system pages in and out.
std::vector<ImageEntry> readVideoFrames(const ImageEntry& video, int step, Findings& findings);

}  // namespace cascade
