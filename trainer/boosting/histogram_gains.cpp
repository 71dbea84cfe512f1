#include "trainer/boosting/group_bounds.hpp"

#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/boosting/histogram_gains.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

/// The weight histograms of `count` features of a group.
template <size_t count>
struct Histograms {
  using Columns = std::array<size_t, count>;
  /// The padding keeps the same bin of two features from lying a whole page apart, which stalls loads.
  using Side = int32_t[count][UINT8_MAX + 1 + 16];

  HWY_INLINE Histograms(const uint8_t* group, Columns columns, const ScreenWeights& weights) {
    const std::span rows(weights.rows);
    add(group, columns, rows.first(weights.upCount), up);
    add(group, columns, rows.subspan(weights.upCount), down);
  }

  static HWY_INLINE void add(const uint8_t* HWY_RESTRICT group, Columns columns,
                             std::span<const WeightedSample> rows, Side& side) {
    for (size_t number = 0; number < rows.size(); ++number) {
      constexpr size_t ahead = 256 / count;
      __builtin_prefetch(group + rows[std::min(number + ahead, rows.size() - 1)].sample * featuresPerGroup, 0,
                         count > 4 ? 3 : 2);
      const auto [sample, weight] = rows[number];
      const uint8_t* row = group + sample * featuresPerGroup;
      uint8_t codes[count];
      for (size_t i = 0; i < count; ++i) codes[i] = row[columns[i]];
      for (size_t i = 0; i < count; ++i) side[i][codes[i]] += weight;
    }
  }

  Side up = {};
  Side down = {};
};

template <bool countsErrors>
HWY_INLINE GainRange orderedGain(Pull total, const int32_t* up, const int32_t* down) {
  constexpr int binCount = SampleTables::haarBinCount;
  int32_t upBefore[binCount + 1];
  int32_t downBefore[binCount + 1];
  upBefore[0] = downBefore[0] = 0;
  for (int bin = 0; bin < binCount; ++bin) {
    upBefore[bin + 1] = upBefore[bin] + up[byteOfBin[bin]];
    downBefore[bin + 1] = downBefore[bin] + down[byteOfBin[bin]];
  }
  // Gains are never negative, so their bits order as they do, and a maximum of integers vectorises.
  const GainRule rule{total, countsErrors};
  static_assert(binsPerStep == 2);
  int32_t likely = 0;
  int32_t bound = 0;
  for (int bin = 0; bin < binCount; ++bin) {
    const GainRange range =
        binGain(rule, {upBefore[bin], downBefore[bin]}, {upBefore[bin + 1], downBefore[bin + 1]});
    likely = std::max(likely, std::bit_cast<int32_t>(range.likely) & -(bin % binsPerStep));
    bound = std::max(bound, std::bit_cast<int32_t>(range.bound));
  }
  return {std::bit_cast<float>(likely), std::bit_cast<float>(bound)};
}

/// Writes the gains of the first `count` features in `wanted`, and clears their bits.
template <size_t count>
HWY_NOINLINE void someHaarGains(const uint8_t* group, uint64_t& wanted, const ScreenWeights& weights,
                                GainRange* gains) {
  std::array<size_t, count> columns;
  for (size_t& column : columns) column = std::countr_zero(std::exchange(wanted, wanted & (wanted - 1)));
  const Histograms<count> sums(group, columns, weights);
  const Pull total = weights.rule.total;
  for (size_t i = 0; i < count; ++i) {
    gains[columns[i]] = weights.rule.countsErrors ? orderedGain<true>(total, sums.up[i], sums.down[i])
                                                  : orderedGain<false>(total, sums.up[i], sums.down[i]);
  }
}

void haarGains(const uint8_t* group, uint64_t wanted, const ScreenWeights& weights, GainRange* gains) {
  while (std::popcount(wanted) >= 4) someHaarGains<4>(group, wanted, weights, gains);
  if (std::popcount(wanted) >= 2) someHaarGains<2>(group, wanted, weights, gains);
  if (wanted != 0) someHaarGains<1>(group, wanted, weights, gains);
}

/// `subsetGain` for several features at once, in loops that vectorise.
template <bool countsErrors, size_t count>
HWY_INLINE void subsetGains(Pull total, const Histograms<count>& sums, GainRange* gains) {
  // A pair of weights is added as one number, with the up weight in its low half.
  uint64_t pulls[count][lbpCodeCount + 8];
  uint8_t bucketOfCode[count][lbpCodeCount];
  for (size_t i = 0; i < count; ++i) {
    int wide[lbpCodeCount];
    for (int code = 0; code < lbpCodeCount; ++code)
      wide[code] = bucketOf({sums.up[i][code], sums.down[i][code]});
    for (int code = 0; code < lbpCodeCount; ++code) {
      bucketOfCode[i][code] = wide[code];
      pulls[i][code] =
          static_cast<uint64_t>(sums.down[i][code]) << 32 | static_cast<uint32_t>(sums.up[i][code]);
    }
  }
  // The features take turns, since one's codes often share a bucket and would wait for each other.
  uint64_t buckets[bucketCount][count] = {};
  for (int code = 0; code < lbpCodeCount; ++code) {
#pragma GCC unroll 16
    for (size_t i = 0; i < count; ++i) buckets[bucketOfCode[i][code]][i] += pulls[i][code];
  }
  const GainRule rule{total, countsErrors};
  int32_t upBefore[count] = {};
  int32_t downBefore[count] = {};
  int32_t likely[count] = {};
  int32_t bound[count] = {};
  for (int bucket = 0; bucket < bucketCount; ++bucket) {
    int32_t up[count];
    int32_t down[count];
    for (size_t i = 0; i < count; ++i) {
      up[i] = static_cast<int32_t>(buckets[bucket][i]);
      down[i] = static_cast<int32_t>(buckets[bucket][i] >> 32);
    }
#pragma GCC unroll 1
    for (size_t i = 0; i < count; ++i) {
      const Pull inside{up[i], down[i]};
      const GainRange range = bucketGain(rule, bucket, {upBefore[i], downBefore[i]}, inside);
      likely[i] = std::max(likely[i], std::bit_cast<int32_t>(range.likely));
      bound[i] = std::max(bound[i], std::bit_cast<int32_t>(range.bound));
      upBefore[i] += inside.up;
      downBefore[i] += inside.down;
    }
  }
  for (size_t i = 0; i < count; ++i)
    gains[i] = {std::bit_cast<float>(likely[i]), std::bit_cast<float>(bound[i])};
}

void lbpGains(const uint8_t* group, uint64_t wanted, const ScreenWeights& weights, GainRange* gains) {
  constexpr size_t count = 16;
  constexpr Histograms<count>::Columns columns{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  for (size_t first = 0; first < featuresPerGroup && wanted >> first != 0; first += count) {
    const Histograms<count> sums(group + first, columns, weights);
    weights.rule.countsErrors ? subsetGains<true>(weights.rule.total, sums, gains + first)
                              : subsetGains<false>(weights.rule.total, sums, gains + first);
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(haarGains);
HWY_EXPORT(lbpGains);

void groupGains(FeatureType type, const uint8_t* group, uint64_t wanted, const ScreenWeights& weights,
                GainRange* gains) {
  (type == FeatureType::haar ? HWY_DYNAMIC_DISPATCH(haarGains) : HWY_DYNAMIC_DISPATCH(lbpGains))(
      group, wanted, weights, gains);
}

}  // namespace cascade
#endif
