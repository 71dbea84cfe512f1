#include "trainer/boosting/group_bounds.hpp"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/boosting/coarse_bounds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The CPU's first pass of the split search rules out Haar features without building their histograms. A bound
// on a feature's gain needs the sample weight between each end of its values and each of 16 edges, the inner
// ends of that half's classes. Adding to a histogram does not vectorise, so these sums are bit-sliced
// counters.
//
// A byte lane holds one feature, and each of its bits stands for an edge. A sample sets the bits of all the
// edges that it lies outside of. Plane p holds bit p of every edge's sum, so a bitwise adder advances all
// sums at once. A rounded weight is factor · 2^exponent. Eight samples of one weight form a bundle, which is
// counted in one step. The input, `group`, has a row for each sample, with a code byte for each feature.
HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, featuresPerGroup>;
using Bits = hn::Vec<Bytes>;
constexpr size_t byteLanes = hn::MaxLanes(Bytes());

/// A feature has a byte in each quarter: for edges 0 to 7 and 8 to 15 of the lower half, and of the upper.
constexpr size_t quarterCount = coarseBinCount / 8;
constexpr size_t planeBytes = quarterCount * featuresPerGroup;
/// One bit of every sum, as [quarter][feature].
using Plane = uint8_t[planeBytes];

/// For each class the edges that it lies outside of, among the first eight and the last.
alignas(16) constexpr auto edgesOfClass = [] {
  std::array<std::array<uint8_t, 16>, 2> edges{};
  for (int number = 0; number < 16; ++number) {
    for (int i = 0; i < 2; ++i) edges[i][number] = static_cast<uint8_t>(0xffff << number >> 8 * i);
  }
  return edges;
}();

struct alignas(64) Planes {
  /// Four are spare, since a bundle touches four planes, even past the sum's highest bit.
  static constexpr int count = 32 + 4;
  Plane of[count];
};

/// A count in which a carry waits until a second one comes, so that none ripples through all planes.
struct Counter {
  Planes sums = {};
  Planes waiting;
  uint64_t isWaiting = 0;  ///< a bit for each plane
};

/// A bitwise full adder: adds `first` and `second` to `sum`, and returns the carry.
HWY_INLINE Bits addTo(Bits& sum, Bits first, Bits second) {
  const Bits differing = hn::Xor(first, second);
  const Bits carry = hn::Or(hn::And(differing, sum), hn::AndNot(differing, first));
  sum = hn::Xor(sum, differing);
  return carry;
}

/// The edges of a quarter that the samples with these codes lie outside of.
HWY_INLINE Bits edgesIn(size_t quarter, const uint8_t* codes) {
  const Bytes d;
  const uint8_t* table = edgesOfClass[quarter % 2].data();
  const Bits index = hn::Xor(hn::LoadU(d, codes), hn::Set(d, quarter < 2 ? 0 : 0x80));
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(d, hn::GetLane(index) < 0x80 ? table[hn::GetLane(index) % 16] : 0);
#elif HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
  // This instruction itself ignores the three bits in between.
  return hn::TableLookupBytesOr0(hn::LoadDup128(d, table), index);
#else
  return hn::TableLookupBytesOr0(hn::LoadDup128(d, table), hn::And(index, hn::Set(d, 0x8f)));
#endif
}

/// Counts eight samples into the three planes from `planes` on, and writes the carry out of the third.
HWY_INLINE void addEight(const uint8_t* group, std::array<uint32_t, 8> offsets, Plane* planes,
                         Plane& carries) {
  const Bytes d;
  for (size_t feature = 0; feature < featuresPerGroup; feature += byteLanes) {
#pragma GCC unroll 4
    for (size_t quarter = 0; quarter < quarterCount; ++quarter) {
      const auto edges = [&](int row) HWY_ATTR { return edgesIn(quarter, group + feature + offsets[row]); };
      const size_t place = quarter * featuresPerGroup + feature;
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

/// Adds two planes to `sums`. The carry replaces the second.
HWY_INLINE void addPlanes(Plane& sums, const Plane& first, Plane& second) {
  const Bytes d;
#pragma GCC unroll 8
  for (size_t place = 0; place < planeBytes; place += byteLanes) {
    Bits sum = hn::Load(d, sums + place);
    hn::Store(addTo(sum, hn::Load(d, first + place), hn::Load(d, second + place)), d, second + place);
    hn::Store(sum, d, sums + place);
  }
}

/// Counts a bundle's samples, each as 2^exponent.
HWY_INLINE void count(const uint8_t* group, const BundledWeights::Bundle& bundle, Counter& counter) {
  const int first = bundle.exponent + 3;
  const int free = first + std::countr_one(counter.isWaiting >> first);
  Plane& carries = counter.waiting.of[free];
  addEight(group, bundle.offsets, counter.sums.of + bundle.exponent, carries);
  for (int plane = first; plane < free; ++plane)
    addPlanes(counter.sums.of[plane], counter.waiting.of[plane], carries);
  counter.isWaiting += uint64_t{1} << first;
}

/// Adds the carries that wait to the lowest `bits` planes.
HWY_INLINE void settle(Counter& counter, int bits) {
  alignas(64) static constexpr Plane none = {};
  alignas(64) Plane carries = {};
  for (int plane = std::countr_zero(counter.isWaiting); plane < bits; ++plane) {
    const bool waits = (counter.isWaiting >> plane & 1) != 0;
    addPlanes(counter.sums.of[plane], waits ? counter.waiting.of[plane] : none, carries);
  }
  counter.isWaiting = 0;
}

/// Adds `term`, times 2 to the power of `shift`, to a sum that will have `bits` bits.
HWY_INLINE void addShifted(const Planes& term, int shift, int bits, Planes& sums) {
  alignas(64) Plane carries = {};
  for (int plane = shift; plane < bits; ++plane) addPlanes(sums.of[plane], term.of[plane - shift], carries);
}

/// Transposes 8×8 bits in each byte of eight planes, after which plane e has eight bits of edge e's sum.
HWY_INLINE void transpose(Plane* planes) {
  uint8_t low = 0x0f;
#pragma GCC unroll 3
  for (int size = 4; size > 0; size /= 2, low ^= low << size) {
    for (int plane = 0; plane < 8; ++plane) {
      if ((plane & size) != 0) continue;
      uint8_t* HWY_RESTRICT upper = planes[plane];
      uint8_t* HWY_RESTRICT lower = planes[plane + size];
      for (size_t i = 0; i < planeBytes; ++i) {
        const uint8_t differing = (upper[i] >> size ^ lower[i]) & low;
        upper[i] ^= differing << size;
        lower[i] ^= differing;
      }
    }
  }
}

/// Edge e ends class e, counted from the left. The middle one is summed from above, since the rows that pad
/// bundles spoil its sum from below.
constexpr bool isFromBelow(int edge) { return edge < coarseBinCount / 2 - 1; }

/// Multiplies `sums` by `scale`, and adds `unit` times the weights that lie outside each edge.
HWY_NOINLINE void addWeights(const uint8_t* group, const BundledWeights& weights, float scale, float unit,
                             EdgeSums::Side& sums) {
  const auto bits = static_cast<int>(std::bit_width(weights.units));
  const std::span bundles(weights.bundles);
  Counter counter;
  Planes total = {};
  size_t i = 0;
  // The count is never cleared. So a factor's samples are added twice for each larger odd number, and once.
  for (const BundledWeights::Run& run : weights.runs) {
    for (; i < run.end; ++i) {
      constexpr size_t ahead = 8;
      for (const uint32_t offset : bundles[std::min(i + ahead, bundles.size() - 1)].offsets)
        __builtin_prefetch(group + offset, 0, 2);
      count(group, bundles[i], counter);
    }
    settle(counter, run.countBits);
    addShifted(counter.sums, &run == &weights.runs.back() ? 0 : 1, bits, total);
  }
  const int lowest = std::max(0, bits - 16);
  transpose(total.of + lowest);
  transpose(total.of + lowest + 8);
  const float step = unit * static_cast<float>(1 << lowest);
  for (int edge = 0; edge < coarseBinCount - 1; ++edge) {
    const int number = isFromBelow(edge) ? edge : coarseBinCount - 2 - edge + coarseBinCount / 2;
    const uint8_t* HWY_RESTRICT low = total.of[lowest + number % 8] + number / 8 * featuresPerGroup;
    const uint8_t* HWY_RESTRICT high = low + 8 * planeBytes;
    float* HWY_RESTRICT row = sums[edge];
    for (size_t j = 0; j < featuresPerGroup; ++j)
      row[j] = row[j] * scale + static_cast<float>(low[j] | high[j] << 8) * step;
  }
}

/// Bounds on the weight of one class of samples to the left of each edge, for each feature.
class WeightsLeft {
 public:
  HWY_INLINE WeightsLeft(const uint8_t* group, const CoarseWeights& weights, int32_t total,
                         EdgeSums::Side& sums)
      : weights_(weights), sums_(sums), total_(total) {
    const auto unit = static_cast<float>(weights.unit);
    addWeights(group, weights.gained, weights.scale, unit, sums);
    if (weights.lost.units != 0) addWeights(group, weights.lost, 1, -unit, sums);
  }

  HWY_INLINE void at(int edge, int32_t* HWY_RESTRICT least, int32_t* HWY_RESTRICT most) const {
    const int32_t total = total_;
    const float sign = isFromBelow(edge) ? 1 : -1;
    const int32_t below = isFromBelow(edge) ? -weights_.excess : total - weights_.shortfall;
    const int32_t above = isFromBelow(edge) ? weights_.shortfall : total + weights_.excess;
    for (size_t i = 0; i < featuresPerGroup; ++i) {
      const auto outside = static_cast<int32_t>(sums_[edge][i] * sign);
      least[i] = std::max(below + outside, 0);
      most[i] = std::min(above + outside, total);
    }
  }

 private:
  const CoarseWeights& weights_;
  const EdgeSums::Side& sums_;
  int32_t total_;
};

/// Bounds each class as one wide bin, widened by the weight that rounding has added or dropped.
template <bool countsErrors>
HWY_INLINE void boundsOf(Pull total, const WeightsLeft& up, const WeightsLeft& down, float* bounds) {
  const GainRule rule{total, countsErrors};
  int32_t least[coarseBinCount + 1][2][featuresPerGroup];
  int32_t most[2][featuresPerGroup];
  float highest[featuresPerGroup] = {};
  std::fill_n(least[0][0], featuresPerGroup, 0);
  std::fill_n(least[0][1], featuresPerGroup, 0);
  for (int edge = 0; edge < coarseBinCount; ++edge) {
    if (edge + 1 < coarseBinCount) {
      up.at(edge, least[edge + 1][0], most[0]);
      down.at(edge, least[edge + 1][1], most[1]);
    } else {
      std::fill_n(most[0], featuresPerGroup, total.up);
      std::fill_n(most[1], featuresPerGroup, total.down);
    }
    for (size_t i = 0; i < featuresPerGroup; ++i) {
      const Pull before{least[edge][0][i], least[edge][1][i]};
      highest[i] = larger(highest[i], binGain(rule, before, {most[0][i], most[1][i]}).bound);
    }
  }
  std::ranges::copy(highest, bounds);
}

void groupBounds(const uint8_t* group, const CoarseSurvey& survey, EdgeSums& sums, float* bounds) {
  const Pull total = survey.rule.total;
  const WeightsLeft up(group, survey.up, total.up, sums.up);
  const WeightsLeft down(group, survey.down, total.down, sums.down);
  survey.rule.countsErrors ? boundsOf<true>(total, up, down, bounds)
                           : boundsOf<false>(total, up, down, bounds);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(groupBounds);

void coarseBounds(const uint8_t* group, const CoarseSurvey& survey, EdgeSums& sums, float* bounds) {
  HWY_DYNAMIC_DISPATCH(groupBounds)(group, survey, sums, bounds);
}

}  // namespace cascade
#endif
