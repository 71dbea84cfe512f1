#include "trainer/boosting/histogram_gains.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/boosting/histogram_gains.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

template <int binCount>
struct Histograms {
  /// The padding keeps the same bin of two features from lying a whole page apart, which stalls loads.
  using Side = int32_t[featuresPerGroup][binCount + 16];

  Histograms(const uint8_t* group, const ScreenWeights& weights) {
    const std::span rows(weights.rows);
    add(group, rows.first(weights.upCount), up);
    add(group, rows.subspan(weights.upCount), down);
  }

  static HWY_NOINLINE void add(const uint8_t* HWY_RESTRICT group, std::span<const WeightedSample> rows,
                               Side& side) {
    constexpr size_t blockSize = SampleTables::blockSize;
    for (const auto [offset, weight] : rows) {
      const uint8_t* codes = group + offset;
      // Eight short runs in each block defeat the hardware's prefetcher; this sweeps two blocks ahead.
      __builtin_prefetch(codes + offset % blockSize * (featuresPerGroup - 1) +
                         2 * blockSize * featuresPerGroup);
      uint8_t bins[featuresPerGroup];
      for (size_t i = 0; i < featuresPerGroup; ++i) bins[i] = codes[i * blockSize];
      for (size_t i = 0; i < featuresPerGroup; ++i) side[i][bins[i]] += weight;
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
    upBefore[bin + 1] = upBefore[bin] + up[bin];
    downBefore[bin + 1] = downBefore[bin] + down[bin];
  }
  // Gains are never negative, so their bits order as they do, and a maximum of integers vectorises.
  const GainRule rule{total, countsErrors};
  int32_t likely = 0;
  int32_t bound = 0;
  for (int bin = 0; bin < binCount; ++bin) {
    const GainRange range =
        binGain(rule, {upBefore[bin], downBefore[bin]}, {upBefore[bin + 1], downBefore[bin + 1]});
    // Only after each pair of bins, which the GPU takes as one: both must favour the same feature.
    likely = std::max(likely, std::bit_cast<int32_t>(range.likely) & -(bin & 1));
    bound = std::max(bound, std::bit_cast<int32_t>(range.bound));
  }
  return {std::bit_cast<float>(likely), std::bit_cast<float>(bound)};
}

void haarGains(const uint8_t* group, const ScreenWeights& weights, GainRange* gains) {
  const Histograms<SampleTables::haarBinCount> sums(group, weights);
  for (int i = 0; i < featuresPerGroup; ++i) {
    gains[i] = weights.rule.countsErrors ? orderedGain<true>(weights.rule.total, sums.up[i], sums.down[i])
                                         : orderedGain<false>(weights.rule.total, sums.up[i], sums.down[i]);
  }
}

void lbpGains(const uint8_t* group, const ScreenWeights& weights, GainRange* gains) {
  const Histograms<lbpCodeCount> sums(group, weights);
  for (int i = 0; i < featuresPerGroup; ++i) {
    gains[i] = subsetGain(weights.rule, [&](int code) { return Pull{sums.up[i][code], sums.down[i][code]}; });
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(haarGains);
HWY_EXPORT(lbpGains);

void groupGains(FeatureType type, const uint8_t* group, const ScreenWeights& weights, GainRange* gains) {
  (type == FeatureType::haar ? HWY_DYNAMIC_DISPATCH(haarGains) : HWY_DYNAMIC_DISPATCH(lbpGains))(
      group, weights, gains);
}

}  // namespace cascade
#endif
