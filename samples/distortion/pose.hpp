#pragma once

#include <array>
#include <opencv2/core.hpp>

#include "features/base/geometry.hpp"

namespace cascade {

enum class Inversion : uint8_t { never, always, random };

struct DistortionParams {
  int backgroundGrey = 0;
  int backgroundTolerance = 80;  ///< an object's pixels this near to that grey are transparent
  Inversion inversion = Inversion::never;
  int mostBrightening = 40;
  double mostAngleX = 1.1;  ///< in radians
  double mostAngleY = 1.1;
  double mostAngleZ = 0.5;
};

/// The random part of one sample.
struct Pose {
  cv::Vec3d rotation;   ///< axis times angle
  double distance = 0;  ///< of the camera, in object widths
  int brightening = 0;
  bool inverted = false;
};

/// Draws as opencv_createsamples does, so that a seed gives the same samples.
Pose drawPose(const DistortionParams& params, cv::RNG& random);

using Quad = std::array<cv::Point2d, 4>;

/// The object's corners, clockwise from the top left, on a canvas with half the object as margin all round.
Quad projectCorners(const Pose& pose, Size object);

}  // namespace cascade
