#include "trainer/boosting/coarse_weights.hpp"

#include <bit>
#include <numeric>

#include "trainer/boosting/code_rows.hpp"

namespace cascade {
namespace {

/// Each further bit doubles the runs, which cost as much as some dozens of samples.
int significantBitsFor(size_t count) { return count > 2000 ? 5 : count > 250 ? 4 : 3; }

uint32_t roundedUnits(int32_t weight, int32_t unit, int significantBits) {
  const uint32_t halves = static_cast<uint32_t>(weight) * 2 >> std::countr_zero<uint32_t>(unit);
  const int lostBits = std::max(0, static_cast<int>(std::bit_width(halves / 2)) - significantBits);
  return ((halves >> lostBits) + 1) / 2 << lostBits;
}

int32_t unitFor(const ScreenWeights& weights) {
  constexpr int64_t unitsOfMeanWeight = 48;
  const int64_t mean = weights.rule.total.weight() / std::max<int64_t>(1, std::ssize(weights.rows));
  return static_cast<int32_t>(std::bit_floor<uint64_t>(std::max<int64_t>(1, mean / unitsOfMeanWeight)));
}

/// The factor by which most weights have changed, if there is one.
float usualRatio(std::span<const int32_t> before, std::span<const int32_t> after) {
  std::vector<float> ratios;
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i] > 0 && after[i] > 0)
      ratios.push_back(static_cast<float>(after[i]) / static_cast<float>(before[i]));
  }
  if (ratios.empty()) return 0;
  const auto middle = ratios.begin() + std::ssize(ratios) / 2;
  std::ranges::nth_element(ratios, middle);
  return *middle;
}

/// Whether a sample may stay in the sums with a weight that is a little off.
bool isClose(double summed, int32_t weight, int32_t unit) {
  return std::abs(weight - summed) <= std::max(weight / 24.0, unit / 2.0);
}

}  // namespace

BundledWeights::BundledWeights(std::span<WeightedSample> rows, int32_t unit, size_t blankRow) {
  const int significantBits = significantBitsFor(rows.size());
  constexpr int exponentCount = 32;
  std::vector<std::array<std::vector<uint32_t>, exponentCount>> offsets(1 << (significantBits - 1));
  for (auto& [sample, weight] : rows) {
    const uint32_t rounded = roundedUnits(weight, unit, significantBits);
    weight = static_cast<int32_t>(rounded) * unit;
    if (rounded == 0) continue;
    units += rounded;
    const int exponent = std::countr_zero(rounded);
    offsets[(rounded >> exponent) / 2][exponent].push_back(sample * featuresPerGroup);
  }
  uint32_t sum = 0;
  for (; !offsets.empty(); offsets.pop_back()) {
    for (int exponent = 0; exponent < exponentCount; ++exponent) {
      for (std::span<const uint32_t> rest = offsets.back()[exponent]; !rest.empty();) {
        Bundle& bundle = bundles.emplace_back();
        const size_t count = std::min(rest.size(), bundle.offsets.size());
        bundle.offsets.fill(blankRow * featuresPerGroup);
        std::ranges::copy(rest.first(count), bundle.offsets.begin());
        bundle.exponent = exponent;
        sum += count << exponent;
        rest = rest.subspan(count);
      }
    }
    if (!bundles.empty()) runs.push_back({bundles.size(), static_cast<int>(std::bit_width(sum))});
  }
}

void CoarseWeights::moveTo(std::span<const WeightedSample> rows, int32_t newUnit, size_t blankRow) {
  unit = newUnit;
  std::vector<int32_t> weights(blankRow);
  for (const auto [sample, weight] : rows) weights[sample] += weight;
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  summed_.resize(blankRow);

  scale = usualRatio(lastWeights_, weights);
  size_t changeCount = 0;
  double change = 0;
  for (size_t i = 0; i < blankRow; ++i) {
    changeCount += isClose(scale * summed_[i], weights[i], unit) ? 0 : 1;
    change += std::abs(weights[i] - scale * summed_[i]);
  }
  if (changeCount >= rows.size() || change > total || scale * drift_ > total / 1000) scale = 0;
  for (double& weight : summed_) weight *= scale;
  listChanges(weights, blankRow);

  // Only sixteen bits of a count are read. That is also far more than the floats can lose.
  drift_ = scale * drift_ + (total + static_cast<double>(gained.units + lost.units) * unit) / (1 << 15) + 2;
  double above = drift_;
  double below = drift_;
  for (size_t i = 0; i < blankRow; ++i)
    (summed_[i] > weights[i] ? above : below) += std::abs(summed_[i] - weights[i]);
  excess = static_cast<int32_t>(above);
  shortfall = static_cast<int32_t>(below);
  lastWeights_ = std::move(weights);
}

void CoarseWeights::listChanges(std::span<const int32_t> weights, size_t blankRow) {
  std::vector<WeightedSample> gains;
  std::vector<WeightedSample> losses;
  for (uint32_t i = 0; i < weights.size(); ++i) {
    if (isClose(summed_[i], weights[i], unit)) continue;
    const double change = weights[i] - summed_[i];
    (change > 0 ? gains : losses).push_back({i, static_cast<int32_t>(std::abs(change))});
  }
  gained = {gains, unit, blankRow};
  lost = {losses, unit, blankRow};
  for (const auto [sample, weight] : gains) summed_[sample] += weight;
  for (const auto [sample, weight] : losses) summed_[sample] -= weight;
}

void CoarseSurvey::moveTo(const ScreenWeights& weights, size_t blankRow) {
  rule = weights.rule;
  up.moveTo(std::span(weights.rows).first(weights.upCount), unitFor(weights), blankRow);
  down.moveTo(std::span(weights.rows).subspan(weights.upCount), unitFor(weights), blankRow);
}

}  // namespace cascade
