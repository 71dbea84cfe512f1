#pragma once

namespace cascade {

/// e^x to about three digits for |x| up to 20. The C library's last bits differ between machines; these are
/// the same everywhere, and loops over it vectorise.
template <class Real>
inline Real exponential(Real x) {
  const Real step = x * (Real{1} / 256);
  Real power = 1 + step * (1 + step * (Real{1} / 2 + step * (Real{1} / 6)));
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) power *= power;
  return power;
}

}  // namespace cascade
