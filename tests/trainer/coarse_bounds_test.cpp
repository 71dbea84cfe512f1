#include "trainer/boosting/group_bounds.hpp"

#include <numeric>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "trainer/boosting/code_rows.hpp"

namespace cascade::test {
namespace {

/// Spread evenly over so many powers of two.
ScreenWeights drawWeights(size_t count, size_t upCount, double octaves, cv::RNG& random) {
  std::vector<double> shares(count);
  for (double& share : shares) share = std::exp2(random.uniform(0., 1.) * octaves);
  const double scale = weightUnit / std::accumulate(shares.begin(), shares.end(), 0.0);
  ScreenWeights weights{{}, upCount, {}};
  for (uint32_t i = 0; i < count; ++i) {
    weights.rows.push_back({i, static_cast<int32_t>(shares[i] * scale)});
    (i < upCount ? weights.rule.total.up : weights.rule.total.down) += weights.rows.back().weight;
  }
  return weights;
}

float bestGainOfAnyCut(const SampleTables& tables, int32_t feature, const ScreenWeights& weights) {
  std::vector<float> values(tables.paddedCount());
  tables.haarValues(feature, values.data());
  std::vector<WeightedSample> rows = weights.rows;
  std::ranges::sort(rows, {}, [&](WeightedSample row) { return values[row.sample]; });
  float best = 0;
  Pull left;
  for (const auto [sample, weight] : rows) {
    (sample < weights.upCount ? left.up : left.down) += weight;
    best = std::max(best, weights.rule.gain(left));
  }
  return best;
}

}  // namespace

TEST_CASE("No cut gains more than its feature's coarse bound, and even weights give close bounds") {
  cv::RNG random(5);
  const FeaturePool pool({FeatureType::haar, {8, 8}});
  SampleTables tables(pool);
  constexpr size_t half = 1100;
  tables.load(facesThenClutter({8, 8}, half, random).pixels());
  std::vector<ScreenWeights> cases{drawWeights(2 * half, half, 0, random), drawWeights(1, 1, 0, random),
                                   drawWeights(90, 0, 3, random)};
  for (const double octaves : {1, 8, 40, 900}) {
    cases.push_back(drawWeights(2 * half, half, octaves, random));
    cases.emplace_back(drawWeights(2 * half, half, octaves, random)).rule.countsErrors = true;
  }
  constexpr int32_t first = 512;
  for (const ScreenWeights& weights : cases) {
    CAPTURE(&weights - cases.data());
    std::array<float, featuresPerGroup> best;
    for (int32_t feature = first; float& gain : best) gain = bestGainOfAnyCut(tables, feature++, weights);
    forEachInstructionSet([&] {
      std::vector<uint8_t> group(groupBytes(tables));
      encodeGroups(tables, first, featuresPerGroup, group.data());
      std::array<float, featuresPerGroup> slack;
      coarseBounds(group.data(), CoarseSurvey(weights, blankRow(tables)), slack.data());
      std::ranges::transform(slack, best, slack.begin(), std::minus());
      std::ranges::sort(slack);
      CHECK(slack.front() >= -gainRounding);
      if (&weights == cases.data()) CHECK(slack[featuresPerGroup / 2] < 0.1 * weightUnit);
    });
  }
}

}  // namespace cascade::test
