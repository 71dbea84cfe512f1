#include "trainer/boosting/group_bounds.hpp"

#include <bit>

namespace cascade {
namespace {

constexpr int significantBits = 5;
constexpr int factorCount = 1 << (significantBits - 1);

uint32_t roundedUnits(int32_t weight, int32_t unit) {
  const uint32_t halves = static_cast<uint32_t>(weight) * 2 >> std::countr_zero<uint32_t>(unit);
  const int lostBits = std::max(0, static_cast<int>(std::bit_width(halves / 2)) - significantBits);
  return ((halves >> lostBits) + 1) / 2 << lostBits;
}

int32_t unitFor(const ScreenWeights& weights) {
  constexpr int64_t unitsOfMeanWeight = 48;
  const int64_t mean = weights.rule.total.weight() / std::max<int64_t>(1, std::ssize(weights.rows));
  return static_cast<int32_t>(std::bit_floor<uint64_t>(std::max<int64_t>(1, mean / unitsOfMeanWeight)));
}

}  // namespace

CoarseWeights::CoarseWeights(std::span<const WeightedSample> rows, int32_t unit, size_t blankRow) {
  constexpr int exponentCount = 32;
  std::array<std::array<std::vector<uint32_t>, exponentCount>, factorCount> offsets;
  for (const auto [sample, weight] : rows) {
    const uint32_t units = roundedUnits(weight, unit);
    const int32_t change = static_cast<int32_t>(units) * unit - weight;
    (change > 0 ? added : dropped) += std::abs(change);
    if (units == 0) continue;
    const int exponent = std::countr_zero(units);
    offsets[(units >> exponent) / 2][exponent].push_back(sample * featuresPerGroup);
  }
  for (int factor = 0; factor < factorCount; ++factor) {
    uint32_t sum = 0;
    for (int exponent = 0; exponent < exponentCount; ++exponent) {
      for (std::span<const uint32_t> rest = offsets[factor][exponent]; !rest.empty();) {
        Bundle& bundle = bundles.emplace_back();
        const size_t count = std::min(rest.size(), bundle.offsets.size());
        bundle.offsets.fill(blankRow * featuresPerGroup);
        std::ranges::copy(rest.first(count), bundle.offsets.begin());
        sum += count << exponent;
        bundle.factor = 2 * factor + 1;
        bundle.exponent = exponent;
        bundle.sumBits = static_cast<int>(std::bit_width(sum));
        rest = rest.subspan(count);
      }
    }
  }
}

CoarseSurvey::CoarseSurvey(const ScreenWeights& weights, size_t blankRow)
    : rule(weights.rule),
      unit(unitFor(weights)),
      up(std::span(weights.rows).first(weights.upCount), unit, blankRow),
      down(std::span(weights.rows).subspan(weights.upCount), unit, blankRow) {}

}  // namespace cascade
