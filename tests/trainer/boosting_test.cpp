// Whole stages against brute force. This is the outside truth for the cases where opencv_traincascade's own
// result hangs on rounding or on an unstable sort.

#include <cfloat>
#include <numeric>
#include <set>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/plain_features.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/boosting/split_search.hpp"
#include "trainer/boosting/stage_booster.hpp"

namespace cascade::test {
namespace {

constexpr size_t positiveCount = 60;

/// DAB and RAB as textbooks give them.
struct PlainBooster {
  const FeaturePool& pool;
  const WindowSet& samples;
  BoostType type;
  std::vector<double> weights = std::vector(samples.size(), 1 / static_cast<double>(samples.size()));

  using Sides = std::array<std::array<double, 2>, 2>;  // [right][positive]

  Sides sides(const std::function<bool(size_t)>& goesLeft) const {
    Sides sums{};
    for (size_t i = 0; i < samples.size(); ++i)
      sums[goesLeft(i) ? 0 : 1][i < positiveCount ? 1 : 0] += weights[i];
    return sums;
  }

  double quality(const Sides& sums) const {
    if (type == BoostType::discrete) return std::max(sums[0][0] + sums[1][1], sums[0][1] + sums[1][0]);
    double total = 0;
    for (const auto& [negative, positive] : sums) {
      if (negative + positive > 0)
        total += (negative * negative + positive * positive) / (negative + positive);
    }
    return total;
  }

  double bestThreshold(int feature) const {
    std::vector<float> values(samples.size());
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = plainHaarValue(samples[i], samples.window(), pool.haar(feature));
    std::vector<float> sorted = values;
    std::ranges::sort(sorted);
    double best = 0;
    for (size_t k = 0; k + 1 < sorted.size(); ++k) {
      if (sorted[k] + 2 * FLT_EPSILON >= sorted[k + 1]) continue;
      best = std::max(best, quality(sides([&](size_t i) { return values[i] <= sorted[k]; })));
    }
    return best;
  }

  /// Over the sets that any order of tied codes would try: those of the codes up to some positive weight.
  double bestCodeSet(int feature) const {
    std::vector<int> codes(samples.size());
    std::array<double, lbpCodeCount> positive{};
    for (size_t i = 0; i < codes.size(); ++i) {
      codes[i] = plainLbpCode(samples[i], samples.window(), pool.lbp(feature));
      if (i < positiveCount) positive[codes[i]] += weights[i];
    }
    double best = 0;
    for (const double limit : std::set(positive.begin(), positive.end())) {
      best =
          std::max(best, quality(sides([&](size_t i) { return positive[codes[i]] <= limit * (1 + 1e-9); })));
    }
    return best;
  }

  void checkAndApply(const Tree& stump) {
    const auto goesLeft = [&](size_t i) { return plainGoesLeft(samples[i], pool, stump.nodes[0].split); };
    const Sides sums = sides(goesLeft);
    const bool haar = pool.params().type == FeatureType::haar;
    double best = 0;
    for (int feature = 0; feature < pool.size(); ++feature)
      best = std::max(best, haar ? bestThreshold(feature) : bestCodeSet(feature));
    CHECK(quality(sums) >= best - 1e-7);

    const auto logOdds = [](double p) {
      return std::clamp(std::log(p / (1 - p)), -std::log(99999.), std::log(99999.));
    };
    const double error = std::min(sums[0][0], sums[0][1]) + std::min(sums[1][0], sums[1][1]);
    for (int side = 0; side < 2; ++side) {
      const auto [negative, positive] = sums[side];
      const double leaf = type == BoostType::real ? logOdds(positive / (negative + positive)) / 2
                                                  : (positive > negative ? -1 : 1) * logOdds(error);
      CHECK(std::abs(stump.leaves[side] - leaf) < 1e-9);
    }
    for (size_t i = 0; i < samples.size(); ++i) {
      const double margin = (i < positiveCount ? 1 : -1) * stump.leaves[goesLeft(i) ? 0 : 1];
      weights[i] *= std::exp(type == BoostType::real ? -margin : -margin / 2);
    }
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight /= total;
  }
};

}  // namespace

TEST_CASE("Each DAB and RAB stump is as good as brute force finds, with the textbook's leaves", "[long]") {
  cv::RNG random(1);
  const CascadeEngines engines = makeCpuEngines();
  for (const FeatureParams& params :
       {FeatureParams{FeatureType::haar, {5, 6}, HaarMode::all}, {FeatureType::lbp, {7, 8}}}) {
    for (const BoostType type : {BoostType::discrete, BoostType::real}) {
      CAPTURE(params.type, type);
      const FeaturePool pool(params);
      const WindowSet samples = facesThenClutter(params.window, positiveCount, random);
      SampleTables tables(pool);
      tables.load(samples.pixels());
      engines.screen->load(tables, {});
      const BoostParams boosting{type, 0.9F, -1, 1, 1, params.type == FeatureType::haar ? 6 : 2};
      const BoostedStage boosted = boostStage(tables, positiveCount, boosting, [&](const NodeSamples& node) {
        return findBestSplit(tables, *engines.screen, node);
      });
      REQUIRE(std::ssize(boosted.stage.trees) == boosting.maxWeakCount);
      PlainBooster plain{pool, samples, type};
      for (const Tree& stump : boosted.stage.trees) plain.checkAndApply(stump);

      std::array<float, 2> passing{};
      for (size_t i = 0; i < samples.size(); ++i)
        passing[i / positiveCount] += plainAccepts(samples[i], pool, {boosted.stage}) ? 1 : 0;
      CHECK(passing[0] / positiveCount >= 0.9F);
      CHECK(passing[1] / positiveCount == boosted.rates.falseAlarmRate);
    }
  }
}

}  // namespace cascade::test
