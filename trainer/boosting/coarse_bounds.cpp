#include "trainer/boosting/coarse_bounds.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "trainer/boosting/code_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/boosting/coarse_bounds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// A lane is a feature, and each bit of it the upper edge of a class. A sample sets the bits of the edges that
// it is left of. Their sums are kept as planes: plane p has bit p of every edge's sum.
HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint32_t, 16>;
using Bits = hn::Vec<Words>;

constexpr int edgeCount = classCount;
constexpr size_t wordsPerRow = featuresPerGroup / 4;

/// The feature in byte b of a row's word w is at place b · wordsPerRow + w.
using Plane = uint32_t[featuresPerGroup];

struct alignas(64) Planes {
  /// A bundle takes three planes, even past the sum's bits.
  Plane of[edgeCount + 3] = {};
};

/// A full adder: `sum` takes both in, and the carry is returned.
HWY_INLINE Bits addTo(Bits& sum, Bits first, Bits second) {
  const Bits differing = hn::Xor(first, second);
  const Bits carry = hn::Or(hn::And(differing, sum), hn::AndNot(differing, first));
  sum = hn::Xor(sum, differing);
  return carry;
}

/// Adds eight rows to the three planes from `planes` on, and writes what they carry on.
HWY_INLINE void addEight(const uint8_t* group, std::array<uint32_t, 8> offsets, Plane* planes,
                         Plane& carries) {
  const Words d;
  for (size_t word = 0; word < wordsPerRow; word += hn::Lanes(d)) {
#pragma GCC unroll 4
    for (int byte = 0; byte < 4; ++byte) {
      const auto edges = [&](int row) HWY_ATTR {
        const Bits labels = hn::LoadU(d, reinterpret_cast<const uint32_t*>(group + offsets[row]) + word);
        return hn::Shl(hn::Set(d, ~0U),
                       hn::And(hn::ShiftRightSame(labels, 8 * byte), hn::Set(d, classCount - 1)));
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

/// Transposes each feature's bits, which turns planes into each edge's sum.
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
    // Blank rows count at the last edge, where all is left anyway.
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
