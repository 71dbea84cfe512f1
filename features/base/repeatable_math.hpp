#pragma once

#include <numbers>

#include "features/base/host_device.hpp"

namespace cascade {

/// Unlike std::clamp, this vectorises, and a GPU has it.
HOST_DEVICE float within(float value, float least, float most) {
  value = value > least ? value : least;
  return value < most ? value : most;
}

/// e^x to about three digits for |x| up to 20. The C library's last bits differ between machines; these are
/// the same everywhere, and loops over it vectorise.
template <class Real>
HOST_DEVICE Real exponential(Real x) {
  const Real step = x * (Real{1} / 256);
  Real power = 1 + step * (1 + step * (Real{1} / 2 + step * (Real{1} / 6)));
#ifndef __CUDACC__
#pragma GCC unroll 8
#endif
  for (int i = 0; i < 8; ++i) power *= power;
  return power;
}

/// A rotation of up to 180°, without the C library's sine, whose last bits differ between machines.
struct Turn {
  explicit Turn(float degrees) {
    const float half = degrees * (std::numbers::pi_v<float> / 360);
    const float square = half * half;
    const float halfSine = half * (1 - square / 6 * (1 - square / 20 * (1 - square / 42)));
    const float halfCosine = 1 - square / 2 * (1 - square / 12 * (1 - square / 30));
    sine = 2 * halfSine * halfCosine;
    cosine = 1 - 2 * halfSine * halfSine;
  }

  float sine;
  float cosine;
};

}  // namespace cascade
