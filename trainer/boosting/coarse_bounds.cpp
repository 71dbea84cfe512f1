#include "trainer/boosting/group_bounds.hpp"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/boosting/coarse_bounds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The CPU's first pass of the split search rules out Haar features without building their histograms. A bound
// on a feature's gain needs the sample weight to the left of each of 32 edges, the upper ends of 32 coarse
// bins. Adding to a histogram does not vectorise, so these sums are bit-sliced counters instead.
//
// A vector lane holds one feature, and bit e of the lane stands for edge e. A sample sets the bits of all the
// edges that it lies left of. Plane p holds bit p of every edge's sum, so a bitwise adder advances all 32
// sums at once. A rounded weight is factor · 2^exponent. Eight samples of one weight form a bundle, which is
// counted in one step, and the count of all bundles of a factor is multiplied by it. The input, `group`, has
// a row for each sample, with a code byte for each feature.
HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint32_t, 16>;
using Bits = hn::Vec<Words>;

constexpr int edgeCount = coarseBinCount;
constexpr size_t wordsPerRow = featuresPerGroup / 4;

/// One bit of every sum. The feature in byte b of a row's word w has the index b · wordsPerRow + w.
using Plane = uint32_t[featuresPerGroup];

struct alignas(64) Planes {
  /// Three are spare, since adding a bundle touches three planes, even past the sum's highest bit.
  Plane of[edgeCount + 3] = {};
};

/// A bitwise full adder: adds `first` and `second` to `sum`, and returns the carry.
HWY_INLINE Bits addTo(Bits& sum, Bits first, Bits second) {
  const Bits differing = hn::Xor(first, second);
  const Bits carry = hn::Or(hn::And(differing, sum), hn::AndNot(differing, first));
  sum = hn::Xor(sum, differing);
  return carry;
}

/// Counts eight samples into the three planes from `planes` on, and writes the carry out of the third.
HWY_INLINE void addEight(const uint8_t* group, std::array<uint32_t, 8> offsets, Plane* planes,
                         Plane& carries) {
  const Words d;
  for (size_t word = 0; word < wordsPerRow; word += hn::Lanes(d)) {
#pragma GCC unroll 4
    for (int byte = 0; byte < 4; ++byte) {
      const auto edges = [&](int row) HWY_ATTR {
        const Bits codes = hn::LoadU(d, reinterpret_cast<const uint32_t*>(group + offsets[row]) + word);
        return hn::Shl(hn::Set(d, ~0U),
                       hn::And(hn::ShiftRightSame(codes, 8 * byte), hn::Set(d, coarseBinCount - 1)));
      };
      const size_t place = byte * wordsPerRow + word;
      Bits ones = hn::Load(d, planes[0] + place);
      Bits twos = hn::Load(d, planes[1] + place);
      Bits fours = hn::Load(d, planes[2] + place);
      const auto addFour = [&](int row) HWY_ATTR {
        const Bits first = addTo(ones, edges(row), edges(row + 1));
        return addTo(twos, first, addTo(ones, edges(row + 2), edges(row + 3)));
      };
      const Bits first = addFour(0);
      hn::Store(addTo(fours, first, addFour(4)), d, carries + place);
      hn::Store(ones, d, planes[0] + place);
      hn::Store(twos, d, planes[1] + place);
      hn::Store(fours, d, planes[2] + place);
    }
  }
}

/// Counts a bundle's samples into `sums`, each as 2^exponent, and ripples the carry up.
HWY_INLINE void count(const uint8_t* group, const CoarseWeights::Bundle& bundle, Planes& sums) {
  const Words d;
  alignas(64) Plane carries;
  addEight(group, bundle.offsets, sums.of + bundle.exponent, carries);
  for (int plane = bundle.exponent + 3, end = bundle.sumBits; plane < end; ++plane) {
    for (size_t place = 0; place < featuresPerGroup; place += hn::Lanes(d)) {
      const Bits before = hn::Load(d, sums.of[plane] + place);
      const Bits carry = hn::Load(d, carries + place);
      hn::Store(hn::Xor(before, carry), d, sums.of[plane] + place);
      hn::Store(hn::And(before, carry), d, carries + place);
    }
  }
}

/// Adds `term`, times 2 to the power of `shift`, to a sum that will have `bits` bits.
HWY_INLINE void addShifted(const Planes& term, int shift, int bits, Planes& sums) {
  const Words d;
  for (size_t lane = 0; lane < featuresPerGroup; lane += hn::Lanes(d)) {
    Bits carry = hn::Zero(d);
    for (int plane = shift; plane < bits; ++plane) {
      Bits sum = hn::Load(d, sums.of[plane] + lane);
      carry = addTo(sum, hn::Load(d, term.of[plane - shift] + lane), carry);
      hn::Store(sum, d, sums.of[plane] + lane);
    }
  }
}

/// Transposes each feature's 32×32 bits, after which `of[e]` holds the sum at edge e as a plain integer.
HWY_INLINE void transpose(Planes& sums) {
  uint32_t low = 0xffff;
  for (int size = edgeCount / 2; size > 0; size /= 2, low ^= low << size) {
    for (int plane = 0; plane < edgeCount; ++plane) {
      if ((plane & size) != 0) continue;
      uint32_t* HWY_RESTRICT upper = sums.of[plane];
      uint32_t* HWY_RESTRICT lower = sums.of[plane + size];
      for (size_t i = 0; i < featuresPerGroup; ++i) {
        const uint32_t differing = (upper[i] >> size ^ lower[i]) & low;
        upper[i] ^= differing << size;
        lower[i] ^= differing;
      }
    }
  }
}

/// Afterwards `sums.of[e]` holds, for each feature, the rounded weight left of edge e, in units.
HWY_NOINLINE void sumLeftOfEdges(const uint8_t* group, const CoarseWeights& weights, int bits, Planes& sums) {
  const std::span bundles(weights.bundles);
  Planes counts;
  for (size_t i = 0; i < bundles.size(); ++i) {
    constexpr size_t ahead = 8;
    for (const uint32_t offset : bundles[std::min(i + ahead, bundles.size() - 1)].offsets)
      __builtin_prefetch(group + offset, 0, 2);
    const CoarseWeights::Bundle& bundle = bundles[i];
    count(group, bundle, counts);
    if (i + 1 < bundles.size() && bundles[i + 1].factor == bundle.factor) continue;
    for (unsigned rest = bundle.factor; rest != 0; rest &= rest - 1)
      addShifted(counts, std::countr_zero(rest), bits, sums);
    std::memset(counts.of, 0, bundle.sumBits * sizeof(Plane));
  }
  transpose(sums);
}

/// Bounds each class as one wide bin, widened by the weight that rounding has added or dropped.
template <bool countsErrors>
HWY_INLINE void boundsOf(const CoarseSurvey& survey, const Planes& up, const Planes& down, float* bounds) {
  const GainRule rule{survey.rule.total, countsErrors};
  const Pull added{survey.up.added, survey.down.added};
  const Pull dropped{survey.up.dropped, survey.down.dropped};
  const int32_t unit = survey.unit;
  int32_t upBefore[featuresPerGroup] = {};
  int32_t downBefore[featuresPerGroup] = {};
  float highest[featuresPerGroup] = {};
  for (int edge = 0; edge < edgeCount; ++edge) {
    // The rows that pad bundles count only at the last edge. All samples lie left of that, so it takes the
    // totals.
    const Pull least = edge + 1 < edgeCount ? Pull() : rule.total;
    const int32_t scale = edge + 1 < edgeCount ? unit : 0;
    for (size_t i = 0; i < featuresPerGroup; ++i) {
      const Pull left = least + Pull{static_cast<int32_t>(up.of[edge][i]) * scale,
                                     static_cast<int32_t>(down.of[edge][i]) * scale};
      const Pull after{std::min(left.up + dropped.up, rule.total.up),
                       std::min(left.down + dropped.down, rule.total.down)};
      highest[i] = larger(highest[i], binGain(rule, {upBefore[i], downBefore[i]}, after).bound);
      upBefore[i] = std::max(left.up - added.up, 0);
      downBefore[i] = std::max(left.down - added.down, 0);
    }
  }
  for (size_t i = 0; i < featuresPerGroup; ++i) bounds[i] = highest[i % 4 * wordsPerRow + i / 4];
}

void groupBounds(const uint8_t* group, const CoarseSurvey& survey, float* bounds) {
  const auto bitsOf = [&](int32_t weight) { return std::bit_width<uint32_t>(weight / survey.unit); };
  Planes up;
  Planes down;
  sumLeftOfEdges(group, survey.up, bitsOf(survey.rule.total.up + survey.up.added), up);
  sumLeftOfEdges(group, survey.down, bitsOf(survey.rule.total.down + survey.down.added), down);
  survey.rule.countsErrors ? boundsOf<true>(survey, up, down, bounds)
                           : boundsOf<false>(survey, up, down, bounds);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(groupBounds);

void coarseBounds(const uint8_t* group, const CoarseSurvey& survey, float* bounds) {
  HWY_DYNAMIC_DISPATCH(groupBounds)(group, survey, bounds);
}

}  // namespace cascade
#endif
