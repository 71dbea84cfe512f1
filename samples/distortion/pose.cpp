#include "samples/distortion/pose.hpp"

#include <cfloat>

namespace cascade {
namespace {

/// Rodrigues' formula.
cv::Matx33d rotationMatrix(const cv::Vec3d& rotation) {
  const double angle = cv::norm(rotation);
  if (angle < DBL_EPSILON) return cv::Matx33d::eye();
  const cv::Vec3d axis = rotation * (1 / angle);
  const cv::Matx33d cross(0, -axis[2], axis[1], axis[2], 0, -axis[0], -axis[1], axis[0], 0);
  return std::cos(angle) * cv::Matx33d::eye() + (1 - std::cos(angle)) * (axis * axis.t()) +
         std::sin(angle) * cross;
}

}  // namespace

Pose drawPose(const DistortionParams& params, cv::RNG& random) {
  Pose pose;
  pose.inverted = params.inversion == Inversion::random ? random.uniform(0, 2) == 1
                                                        : params.inversion == Inversion::always;
  pose.rotation[0] = random.uniform(-params.mostAngleX, params.mostAngleX);
  pose.rotation[1] = (params.mostAngleY - std::abs(pose.rotation[0])) * random.uniform(-1.0, 1.0);
  pose.rotation[2] = random.uniform(-params.mostAngleZ, params.mostAngleZ);
  pose.distance = 3 + random.uniform(-1.0, 1.0);
  // opencv_createsamples draws a shift and a scale here, and multiplies them by 0.
  for (int unused = 0; unused < 3; ++unused) random.uniform(0.0, 1.0);
  pose.brightening = random.uniform(-params.mostBrightening, params.mostBrightening);
  return pose;
}

Quad projectCorners(const Pose& pose, Size object) {
  const cv::Matx33d rotation = rotationMatrix(pose.rotation);
  const cv::Point2d half(object.width / 2.0, object.height / 2.0);
  const cv::Point margin(object.width / 2, object.height / 2);
  const double distance = pose.distance * object.width;
  Quad corners{{{-half.x, -half.y}, {half.x, -half.y}, {half.x, half.y}, {-half.x, half.y}}};
  for (cv::Point2d& corner : corners) {
    const cv::Vec3d turned = rotation * cv::Vec3d(corner.x, corner.y, 0);
    // A tall object's end can swing behind the camera.
    const double depth = std::max(distance + turned[2], distance / 100);
    corner = {turned[0] * distance / depth + half.x + margin.x,
              turned[1] * distance / depth + half.y + margin.y};
  }
  return corners;
}

}  // namespace cascade
