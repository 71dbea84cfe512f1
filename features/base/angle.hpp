#pragma once

#include <cmath>

#include "features/base/host_device.hpp"

namespace cascade {

inline constexpr double halfTurn = 3.14159265358979323846;
inline constexpr auto radiansPerDegree = static_cast<float>(halfTurn / 180);

/// Which multiplications OpenCV rounds together with the addition after them.
enum class Fusing : unsigned char {
  none,        ///< for a single angle
  polynomial,  ///< in its vector code
  all,         ///< for rows that are too short for that
};

/// OpenCV's approximate atan2, from 0 to 360. It is up to 0.01° off, which a true one would not reproduce.
HOST_DEVICE float degreesOf(float y, float x, Fusing fusing) {
  const auto multiplyAdd = [fusing](float a, float b, float c) {
    return fusing != Fusing::none ? std::fma(a, b, c) : a * b + c;
  };
  constexpr auto unit = static_cast<float>(180 / halfTurn);
  const float across = std::fabs(x);
  const float down = std::fabs(y);
  const bool steep = across < down;
  const float slope = (steep ? across : down) / ((steep ? down : across) + 0x1p-52F);
  const float square = slope * slope;
  float sum = multiplyAdd(square, -0.04432655554792128F * unit, 0.1555786518463281F * unit);
  sum = multiplyAdd(sum, square, -0.3258083974640975F * unit);
  sum = multiplyAdd(sum, square, 0.9997878412794807F * unit);
  const float fromUpright = fusing == Fusing::all ? std::fma(-sum, slope, 90.F) : 90 - sum * slope;
  float angle = steep ? fromUpright : sum * slope;
  angle = x < 0 ? 180 - angle : angle;
  return y < 0 ? 360 - angle : angle;
}

}  // namespace cascade
