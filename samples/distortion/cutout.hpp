#pragma once

#include "samples/dataset/image_set.hpp"
#include "samples/distortion/pose.hpp"

namespace cascade {

/// An object to paste.
struct Cutout {
  /// Grey and opacity, with a border of one pixel of zeros, which is what lies outside.
  cv::Mat2b pixels;

  Size size() const { return {pixels.cols - 2, pixels.rows - 2}; }
};

/// One for each image of the set, or each of its boxes. An image's own transparency is its mask; without
/// any, pixels near the background's grey are transparent. Throws if there is none.
std::vector<Cutout> makeCutouts(const ImageSet& set, const DistortionParams& params);

}  // namespace cascade
