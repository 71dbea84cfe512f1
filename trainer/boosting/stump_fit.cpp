#include "trainer/boosting/stump_fit.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace cascade {
namespace {

struct LossSums {
  double net = 0;
  double weight = 0;
  double curvature = 0;

  LossSums operator+(LossSums other) const {
    return {net + other.net, weight + other.weight, curvature + other.curvature};
  }
  LossSums operator*(double factor) const { return {net * factor, weight * factor, curvature * factor}; }
};

/// By LBP code, or by bin of the Haar value.
using CodeSums = std::array<LossSums, lbpCodeCount>;
using CodeOrder = std::array<int, lbpCodeCount>;

CodeSums sumByCode(const std::vector<uint8_t>& codes, const SampleLosses& losses) {
  CodeSums sums{};
  for (size_t i = 0; i < losses.pulls.size(); ++i) {
    const double pull = losses.pulls[i];
    sums[codes[i]] =
        sums[codes[i]] + LossSums{i < losses.positiveCount ? pull : -pull, pull, losses.curvatures[i]};
  }
  return sums;
}

/// Smooths an LBP histogram, as if each bit of each sample's code were flipped with probability `flips`.
CodeSums smoothed(CodeSums sums, double flips) {
  for (int bit = 1; bit < lbpCodeCount; bit *= 2) {
    const CodeSums before = sums;
    for (int code = 0; code < lbpCodeCount; ++code)
      sums[code] = before[code] * (1 - flips) + before[code ^ bit] * flips;
  }
  return sums;
}

/// How many codes of the order go left, or 0 if no cut gains anything.
int bestCut(const CodeSums& sums, const CodeOrder& order) {
  const LossSums total = std::accumulate(sums.begin(), sums.end(), LossSums());
  const double least = 1e-6 * total.weight;
  double best = total.net * total.net / total.weight + 1e-3 * least;
  int cut = 0;
  LossSums left;
  for (int i = 0; i < lbpCodeCount; ++i) {
    left = left + sums[order[i]];
    const LossSums right = total + left * -1;
    if (left.weight < least || right.weight < least) continue;
    const double gain = left.net * left.net / left.weight + right.net * right.net / right.weight;
    if (gain <= best) continue;
    best = gain;
    cut = i + 1;
  }
  return cut;
}

float newtonStep(LossSums sums) {
  // Samples far on the wrong side have a gradient but next to no curvature, and would blow the step up.
  constexpr double largest = 2;
  return static_cast<float>(std::clamp(sums.net / (sums.curvature + 1e-30), -largest, largest));
}

/// The threshold halfway between the highest Haar value on the left and the lowest on the right.
float thresholdBetween(const SampleTables& tables, const Stump& stump) {
  std::vector<float> values(tables.paddedCount());
  tables.haarValues(stump.split.feature, values.data());
  float nearest[2] = {INFINITY, INFINITY};
  for (size_t i = 0; i < stump.sides.size(); ++i) {
    const uint8_t side = stump.sides[i];
    nearest[side] = std::min(nearest[side], side == 0 ? -values[i] : values[i]);
  }
  return (nearest[1] - nearest[0]) / 2;
}

}  // namespace

std::optional<Stump> fitStump(const SampleTables& tables, int32_t feature, const SampleLosses& losses,
                              double smoothing) {
  std::vector<uint8_t> codes(tables.paddedCount());
  tables.codes(feature, codes.data());
  const CodeSums sums = sumByCode(codes, losses);
  const bool isLbp = tables.pool().params().type == FeatureType::lbp;
  CodeOrder order;
  std::iota(order.begin(), order.end(), 0);
  int cut = 0;
  if (isLbp) {
    const CodeSums smooth = smoothed(sums, smoothing);
    std::array<double, lbpCodeCount> meanTargets;
    std::ranges::transform(smooth, meanTargets.begin(),
                           [](LossSums code) { return code.net / (code.weight + 1e-30); });
    std::ranges::stable_sort(order, {}, [&](int code) { return meanTargets[code]; });
    cut = bestCut(smooth, order);
  } else {
    cut = bestCut(sums, order);
  }

  CodeSet left;
  LossSums totals[2];
  std::array<uint8_t, lbpCodeCount> sideOf{};
  for (int i = 0; i < lbpCodeCount; ++i) {
    const int side = sideOf[order[i]] = i < cut ? 0 : 1;
    totals[side] = totals[side] + sums[order[i]];
    if (side == 0) left.insert(order[i]);
  }
  if (totals[0].weight == 0 || totals[1].weight == 0) return std::nullopt;
  codes.resize(tables.sampleCount());
  for (uint8_t& code : codes) code = sideOf[code];
  Stump stump{{feature, 0, isLbp ? left : CodeSet()},
              {newtonStep(totals[0]), newtonStep(totals[1])},
              std::move(codes)};
  if (!isLbp) stump.split.threshold = thresholdBetween(tables, stump);
  return stump;
}

std::vector<uint8_t> sidesOf(const SampleTables& tables, const Split& split) {
  std::vector<uint8_t> sides(tables.paddedCount());
  if (tables.pool().params().type == FeatureType::lbp) {
    tables.codes(split.feature, sides.data());
    for (uint8_t& side : sides) side = split.leftCodes.contains(side) ? 0 : 1;
  } else {
    std::vector<float> values(tables.paddedCount());
    tables.haarValues(split.feature, values.data());
    std::ranges::transform(values, sides.begin(), [&](float value) {
      return DetectionRules::goesLeft(value, split.threshold) ? 0 : 1;
    });
  }
  sides.resize(tables.sampleCount());
  return sides;
}

}  // namespace cascade
