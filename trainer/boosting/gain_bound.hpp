#pragma once

// Upper bounds on a feature's split gain, from histograms of integer weights. See docs/architecture.md.
//
// The gain of a split is a convex function of the up and the down weight on its left side (see `Pull`), so
// over a polygon of such pairs the gain peaks at a corner.

#include <cmath>

#include "features/cascade/lbp.hpp"

namespace cascade {

/// The weights of a node's samples add up to about this.
inline constexpr int32_t weightUnit = 1 << 30;

/// Exceeds both the f32 rounding error of a gain and the gap between two qualities that tie once in f32.
inline constexpr float gainRounding = 1e-5F * weightUnit;

/// The safety margin of a bound. Each integer weight is off by at most 1, which moves a gain by at most 3.
inline double gainMargin(size_t sampleCount) { return gainRounding + 3.0 * static_cast<double>(sampleCount); }

/// Sample weight by the sign of the target: positives pull a leaf's output up, and negatives pull it down.
struct Pull {
  int32_t up = 0;
  int32_t down = 0;

  HOST_DEVICE Pull operator+(Pull other) const { return {up + other.up, down + other.down}; }
  HOST_DEVICE Pull operator-(Pull other) const { return {up - other.up, down - other.down}; }
  HOST_DEVICE int32_t weight() const { return up + down; }
  HOST_DEVICE int32_t net() const { return up - down; }
};

/// Computes split gains at a node whose samples have the weight `total`.
struct GainRule {
  Pull total;
  bool countsErrors = false;  ///< DAB's misclassification measure, in place of the fall in squared error

  /// The gain of the split that has `left` on its left side, from 0 to `weightUnit`.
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

/// Gains are estimated only at every second edge of the Haar bins, so that both screens find the same
/// favourite: the GPU merges pairs of bins to halve its histograms.
inline constexpr int binsPerStep = 2;

/// What a screen knows of a feature's best split gain.
struct GainRange {
  /// The estimate: the best gain at such an edge, which need not be a legal cut; 0 if a bound ruled it out.
  float likely = 0;
  float bound = 0;  ///< no split of the feature gains more
};

HOST_DEVICE float larger(float a, float b) { return a > b ? a : b; }

/// Bounds the cuts inside or at the edges of one Haar bin, given the left side's weight before and after it.
/// Two corners of that rectangle suffice: adding only up, or only down, gains at least as much as both.
HOST_DEVICE GainRange binGain(const GainRule& rule, Pull before, Pull after) {
  return {rule.gain(after), larger(rule.gain({after.up, before.down}), rule.gain({before.up, after.down}))};
}

/// Bounds the gain of any subset of LBP codes. The best subset is a prefix of the codes sorted by their share
/// of up weight. Codes are only bucketed by that share here, and the prefixes within a bucket stay inside the
/// parallelogram of its two extreme shares.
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
