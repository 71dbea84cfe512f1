#pragma once

#include "trainer/model/placed_cascade.hpp"

namespace cascade {

/// Evaluates Haar nodes by TrainingRules, but multiplies where they divide, which would take a fifth of a
/// GPU's scan. The decisions are the same, unless `closest` ends up within `toleranceFor` a node's threshold.
template <class Table>
struct UndividedWindow {
  const HaarTest* tests;
  Table table;
  float inverse;  ///< of the normaliser, to four units in the last place
  mutable float closest = INFINITY;

  HOST_DEVICE bool goesLeft(int node) const { return goesLeft(tests[node]); }
  HOST_DEVICE bool goesLeft(HaarTest test) const {
    const float excess = std::fma(haarSum(test, table), inverse, -test.threshold);
    closest = std::fmin(closest, std::fabs(excess));
    return excess <= 0;
  }
};

/// The inverse is off by up to 2^-21 of the value, and the division would round by 2^-24.
inline float toleranceFor(float threshold) { return std::abs(threshold) * 0x1p-20F; }

}  // namespace cascade
