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

/// The best subset of LBP codes is a prefix of the codes sorted by their share of up weight. A screen only
/// sorts them into so many buckets by that share.
inline constexpr int bucketCount = 64;

HOST_DEVICE int bucketOf(Pull code) {
  const auto bucket =
      static_cast<int>(bucketCount * static_cast<float>(code.up) / static_cast<float>(code.weight() | 1));
  return bucket < bucketCount ? bucket : bucketCount - 1;
}

/// Bounds the prefixes that end in a bucket. They stay inside the parallelogram of its two extreme shares.
HOST_DEVICE GainRange bucketGain(const GainRule& rule, int bucket, Pull before, Pull inside) {
  // The products may wrap, but their difference is about as large as the bucket's weight at most.
  const auto wanted = static_cast<int32_t>(static_cast<uint32_t>(inside.weight()) * (bucket + 1) -
                                           static_cast<uint32_t>(inside.up) * bucketCount);
  const int32_t capped = wanted < inside.weight() ? wanted : inside.weight();
  const int32_t atLowShare = capped & ~(capped >> 31);  // at least 0, with no branch to keep vectors out
  const int32_t up = atLowShare / bucketCount * bucket + atLowShare % bucketCount * bucket / bucketCount;
  const float likely = rule.gain(before + inside);
  return {likely, larger(likely, rule.gain(before + Pull{up, atLowShare - up}))};
}

/// Bounds the gain of any subset of LBP codes.
template <class PullOfCode>
HOST_DEVICE GainRange subsetGain(const GainRule& rule, PullOfCode pullOf) {
  Pull buckets[bucketCount];
  for (int code = 0; code < lbpCodeCount; ++code) {
    const Pull pull = pullOf(code);
    Pull& sum = buckets[bucketOf(pull)];
    sum = sum + pull;
  }
  GainRange range;
  Pull before;
  for (int bucket = 0; bucket < bucketCount; ++bucket) {
    const GainRange own = bucketGain(rule, bucket, before, buckets[bucket]);
    range = {larger(range.likely, own.likely), larger(range.bound, own.bound)};
    before = before + buckets[bucket];
  }
  return range;
}

}  // namespace cascade
