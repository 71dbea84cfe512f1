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

float bestGainOfAnyCut(const SampleTables& tables, int32_t feature, const ScreenWeights& weights,
                       size_t upSamples) {
  std::vector<float> values(tables.paddedCount());
  tables.haarValues(feature, values.data());
  std::vector<WeightedSample> rows = weights.rows;
  std::ranges::sort(rows, {}, [&](WeightedSample row) { return values[row.sample]; });
  float best = 0;
  Pull left;
  for (const auto [sample, weight] : rows) {
    (sample < upSamples ? left.up : left.down) += weight;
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
    for (int32_t feature = first; float& gain : best)
      gain = bestGainOfAnyCut(tables, feature++, weights, weights.upCount);
    forEachInstructionSet([&] {
      std::vector<uint8_t> group(groupBytes(tables));
      encodeGroups(tables, first, featuresPerGroup, group.data());
      std::array<float, featuresPerGroup> slack;
      CoarseSurvey survey;
      survey.moveTo(weights, blankRow(tables));
      EdgeSums sums;
      coarseBounds(group.data(), survey, sums, slack.data());
      std::ranges::transform(slack, best, slack.begin(), std::minus());
      std::ranges::sort(slack);
      CHECK(slack.front() >= -gainRounding);
      if (&weights == cases.data()) CHECK(slack[featuresPerGroup / 2] < 0.1 * weightUnit);
    });
  }
}

TEST_CASE("Coarse bounds hold and stay close while their sums follow the weights through many rounds") {
  cv::RNG random(6);
  const FeaturePool pool({FeatureType::haar, {6, 6}});
  SampleTables tables(pool);
  constexpr size_t half = 300;
  tables.load(facesThenClutter({6, 6}, half, random).pixels());
  std::vector<uint8_t> group(groupBytes(tables));
  encodeGroups(tables, 0, featuresPerGroup, group.data());
  std::vector<double> shares(2 * half, 1);
  CoarseSurvey survey;
  EdgeSums sums;
  int scaledRounds = 0;
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    // As a stump and the trimming would do, or now and then a deep tree.
    const double factors[2] = {random.uniform(0.4, 2.5), random.uniform(0.4, 2.5)};
    for (size_t i = 0; i < shares.size(); ++i) {
      if (random.uniform(0, 4) == 0)
        shares[i] *= round % 20 == 19 ? random.uniform(0.1, 9.0) : factors[i / half];
    }
    const double scale = weightUnit / std::accumulate(shares.begin(), shares.end(), 0.0);
    ScreenWeights weights;
    for (uint32_t i = 0; i < shares.size(); ++i) {
      if (i == half) weights.upCount = weights.rows.size();
      if (random.uniform(0, 20) == 0) continue;
      weights.rows.push_back({i, static_cast<int32_t>(shares[i] * scale)});
      (i < half ? weights.rule.total.up : weights.rule.total.down) += weights.rows.back().weight;
    }
    survey.moveTo(weights, blankRow(tables));
    scaledRounds += survey.up.scale != 0 ? 1 : 0;
    CHECK(survey.up.excess + survey.up.shortfall < weightUnit / 20);
    std::array<float, featuresPerGroup> slack;
    coarseBounds(group.data(), survey, sums, slack.data());
    for (int32_t feature = 0; float& bound : slack)
      bound -= bestGainOfAnyCut(tables, feature++, weights, half);
    CHECK(std::ranges::min(slack) >= -gainRounding);
  }
  CHECK(scaledRounds > 40);
}

}  // namespace cascade::test
