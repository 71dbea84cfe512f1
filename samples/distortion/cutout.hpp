#pragma once

#include <span>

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
std::vector<Cutout> makeCutouts(const ImageSet& set, const DistortionParams& params, const Log& log = {});

/// Samples the cutout at `homography` of each (column, y): bilinearly, truncated, and 0 outside it.
void warpRow(const Cutout& cutout, const cv::Matx33d& homography, int y, std::span<const int> columns,
             uint8_t* grey, uint8_t* opacity);

enum class PasteFit : uint8_t {
  upright,  ///< the target shows the place of the object before it was turned
  whole,    ///< it shows all of the turned object
};

/// Turns the object and blends it over `target`, which is 8-bit grey.
void pasteCutout(const Cutout& cutout, const Pose& pose, int backgroundGrey, PasteFit fit, cv::Mat target);

}  // namespace cascade
