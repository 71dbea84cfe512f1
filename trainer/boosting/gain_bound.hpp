#pragma once

// Upper bounds on what a feature can gain, from histograms of integer weights. See docs/architecture.md.
//
// Every sample pulls "up" or "down". The gain of a split is a convex function of the up and down weight on
// its left side, so over a polygon of such pairs it peaks at a corner.

#include <cmath>
#include <cstdint>

#include "features/cascade/lbp.hpp"

namespace cascade {

/// The weights of a node's samples add up to about this.
inline constexpr int32_t weightUnit = 1 << 30;

/// More than f32 arithmetic can move a gain, or two qualities that tie once rounded to f32 can differ.
inline constexpr float gainRounding = 1e-5F * weightUnit;

/// With the rounding of so many weights: each is off by at most one unit, and a unit moves the gain by at
/// most 3.
inline double gainMargin(size_t sampleCount) { return gainRounding + 3.0 * static_cast<double>(sampleCount); }

struct Pull {
  int32_t up = 0;
  int32_t down = 0;

  HOST_DEVICE Pull operator+(Pull other) const { return {up + other.up, down + other.down}; }
  HOST_DEVICE Pull operator-(Pull other) const { return {up - other.up, down - other.down}; }
  HOST_DEVICE int32_t weight() const { return up + down; }
  HOST_DEVICE int32_t net() const { return up - down; }
};

struct GainRule {
  Pull total;
  bool countsErrors = false;  ///< DAB's measure, in place of the fall in squared error

  /// From 0 to `weightUnit`.
  HOST_DEVICE float gain(Pull left) const {
    const Pull right = total - left;
    const auto leftNet = static_cast<float>(left.net());
    const auto rightNet = static_cast<float>(right.net());
    if (countsErrors) return std::fabs(leftNet - rightNet);
    const auto leftWeight = static_cast<float>(left.weight() | 1);  // never 0
    const auto rightWeight = static_cast<float>(right.weight() | 1);
    return (leftNet * leftNet * rightWeight + rightNet * rightNet * leftWeight) / (leftWeight * rightWeight);
  }
};

/// The favourite is chosen at the edges of so many Haar bins, which the GPU takes as one to halve its
/// histograms.
inline constexpr int binsPerStep = 2;

struct GainRange {
  float likely =
      0;  ///< the best at a step's edge, which need not be a legal cut; 0 if it cannot be the favourite
  float bound = 0;  ///< no split of the feature gains more
};

HOST_DEVICE float larger(float a, float b) { return a > b ? a : b; }

/// For cuts inside or at the edges of one bin of ordered values. The two corners on the diagonal are left
/// out: adding only up, or only down, gains at least as much as adding both.
HOST_DEVICE GainRange binGain(const GainRule& rule, Pull before, Pull after) {
  return {rule.gain(after), larger(rule.gain({after.up, before.down}), rule.gain({before.up, after.down}))};
}

/// For any subset of LBP codes. The best takes the codes in the order of their share of up. They are only
/// grouped by that share here, and a group's path stays inside the parallelogram of its extreme shares.
template <class PullOfCode>
HOST_DEVICE GainRange subsetGain(const GainRule& rule, PullOfCode pullOf) {
  constexpr int groupCount = 64;
  Pull groups[groupCount];
  for (int code = 0; code < lbpCodeCount; ++code) {
    const Pull pull = pullOf(code);
    const auto group =
        static_cast<int>(groupCount * static_cast<float>(pull.up) / static_cast<float>(pull.weight() | 1));
    Pull& sum = groups[group < groupCount ? group : groupCount - 1];
    sum = sum + pull;
  }
  GainRange range;
  Pull before;
  for (int group = 0; group < groupCount; ++group) {
    const Pull pull = groups[group];
    const int64_t wanted =
        static_cast<int64_t>(group + 1) * pull.weight() - static_cast<int64_t>(groupCount) * pull.up;
    const int64_t atLowShare = wanted < 0 ? 0 : (wanted > pull.weight() ? pull.weight() : wanted);
    const auto up = static_cast<int32_t>(atLowShare * group / groupCount);
    range.bound = larger(range.bound, rule.gain(before + Pull{up, static_cast<int32_t>(atLowShare) - up}));
    before = before + pull;
    range.likely = larger(range.likely, rule.gain(before));
  }
  range.bound = larger(range.bound, range.likely);
  return range;
}

}  // namespace cascade
