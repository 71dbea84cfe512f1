#include "trainer/boosting/stump_booster.hpp"

#include <map>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/plain_features.hpp"
#include "trainer/backend/cascade_engines.hpp"
#include "trainer/boosting/stump_fit.hpp"

namespace cascade::test {
namespace {

double gainOf(const SampleLosses& losses, const std::function<int(size_t)>& sideOf) {
  double net[2] = {};
  double weight[2] = {};
  for (size_t i = 0; i < losses.pulls.size(); ++i) {
    net[sideOf(i)] += i < losses.positiveCount ? losses.pulls[i] : -losses.pulls[i];
    weight[sideOf(i)] += losses.pulls[i];
  }
  return weight[0] * weight[1] == 0 ? 0 : net[0] * net[0] / weight[0] + net[1] * net[1] / weight[1];
}

}  // namespace

TEST_CASE("A stump is the best of all cuts of its feature, and its stored split gives its sides") {
  cv::RNG random(6);
  for (const FeatureParams& params : featureKinds({9, 9})) {
    const FeaturePool pool(params);
    SampleTables tables(pool);
    tables.load(facesThenClutter(params.window, 6, random).pixels());
    for (int trial = 0; trial < 30; ++trial) {
      SampleLosses losses{std::vector<float>(12), std::vector<float>(12, 1), 6};
      for (float& pull : losses.pulls) pull = random.uniform(0.1F, 1.F);
      const int feature = random.uniform(0, static_cast<int>(pool.size()));
      std::vector<uint8_t> codes(tables.paddedCount());
      tables.codes(feature, codes.data());
      std::map<int, int> ranks;
      for (int i = 0; i < 12; ++i) ranks[codes[i]] = 0;
      for (int next = 0; auto& [code, rank] : ranks) rank = next++;
      double best = 0;
      for (unsigned subset = 1; subset < 1U << ranks.size();
           subset += params.type == FeatureType::lbp ? 1 : subset + 1)
        best = std::max(best, gainOf(losses, [&](size_t i) { return subset >> ranks[codes[i]] & 1; }));

      const Stump stump =
          fitStump(tables, feature, losses, 0).value_or(Stump{{}, {}, std::vector<uint8_t>(12)});
      CHECK(std::abs(gainOf(losses, [&](size_t i) { return stump.sides[i]; }) - best) < 1e-9);
      if (best > 0) CHECK(sidesOf(tables, stump.split) == stump.sides);
    }
  }
}

TEST_CASE("A boosted stage keeps its hit rate on positives that it was not fitted to") {
  cv::RNG random(7);
  for (const FeatureParams& params : featureKinds({12, 12})) {
    const FeaturePool pool(params);
    const WindowSet trained = facesThenClutter(params.window, 400, random);
    const WindowSet unseen = facesThenClutter(params.window, 500, random);
    SampleTables samples(pool);
    SampleTables positives(pool);
    std::vector<int32_t> chosen(300);
    for (int32_t& feature : chosen) feature = random.uniform(0, static_cast<int>(pool.size()));
    samples.choose(chosen);
    samples.load(trained.pixels());
    positives.load(unseen.pixels().first(500 * params.window.area()));
    const CascadeEngines engines = makeCpuEngines();
    engines.screen->load(samples, {});
    const StumpBooster booster{
        samples, 400, positives, *engines.screen, {256, 500, 0.5, 0.02}, Random(0, Draw::rows)};
    const BoostedStage boosted =
        booster.boost({.leastSize = 5, .mostSize = 100, .hitRate = 0.97, .falseAlarmRate = 0.1});
    CHECK(boosted.stage.trees.size() >= 5);
    CHECK(boosted.end == StageEnd::reachedRate);
    int passing[2] = {};
    for (int i = 0; i < 1000; ++i) passing[i / 500] += plainAccepts(unseen[i], pool, {boosted.stage}) ? 1 : 0;
    CHECK(passing[0] >= 485);
    CHECK(passing[0] == cvRound(500 * boosted.rates.hitRate));
    CHECK(passing[1] < 150);

    // With room to spare it rejects no more than it must, and without it gives up positives, down to the
    // limit.
    const StageRates easy =
        booster.boost({.leastSize = 40, .mostSize = 40, .hitRate = 0.5, .passRate = 0.3}).rates;
    CHECK(std::abs(easy.falseAlarmRate - 0.3) < 0.02);
    StageGoal hard{.leastSize = 3,
                   .mostSize = 3,
                   .hitRate = 1,
                   .falseAlarmRate = 0,
                   .passRate = 0.01,
                   .leastHitRate = 0};
    const BoostedStage starved = booster.boost(hard);
    CHECK(starved.stage.trees.size() == 3);
    CHECK(starved.rates.falseAlarmRate < 0.015F);
    CHECK(starved.rates.hitRate < 1);
    hard.leastHitRate = 1;
    CHECK(booster.boost(hard).rates.hitRate == 1);
  }
}

}  // namespace cascade::test
