#pragma once

#include "samples/distortion/cutout.hpp"

namespace cascade {

enum class PasteFit : uint8_t {
  upright,  ///< the target shows the place of the object before it was turned
  whole,    ///< it shows all of the turned object
};

/// Turns the object and blends it over `target`, which is 8-bit grey.
void pasteCutout(const Cutout& cutout, const Pose& pose, int backgroundGrey, PasteFit fit, cv::Mat target);

}  // namespace cascade
