#include "trainer/mining/negative_miner.hpp"

#include "features/base/interruption.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/plain_features.hpp"
#include "tests/support/plain_stream.hpp"
#include "trainer/mining/scanner.hpp"

namespace cascade::test {
namespace {

struct Mine {
  Mine(cv::RNG& random, const FeatureParams& params, size_t imageBudget)
      : backgrounds({{50, 37}, {5, 40}, {9, 8}, {30, 61}}, random),
        pool(params),
        images(backgrounds.list, {params.window, imageBudget}),
        stream(images.sizes(), params.window),
        cycle(plainCycle(backgrounds.images, params.window)) {}

  Backgrounds backgrounds;
  FeaturePool pool;
  ImageStore images;
  NegativeStream stream;
  WindowSet cycle;
  std::unique_ptr<Scanner> scanner = makeCpuScanner();
};

}  // namespace

TEST_CASE("The miner takes the windows that drawing one by one takes", "[long]") {
  bool wrapped = false;
  for (int seed = 1; seed <= 12; ++seed) {
    cv::RNG random(seed);
    const Mine mine(random, featureKinds({8, 7})[seed % 3], seed % 4 == 0 ? 0 : SIZE_MAX);
    uint64_t next = seed % 2 == 0 ? 0 : random.uniform(0, 100'000);
    NegativeMiner miner(mine.stream, mine.images, *mine.scanner, mine.stream.positionAt(next),
                        seed > 6 ? 40 : NegativeMiner::defaultQueueLimit);
    std::vector<Stage> stages;
    std::vector<bool> passes(mine.cycle.size(), true);
    while (stages.size() < 9 && std::ranges::count(passes, true) > 0) {
      const MiningRequest request{.count = static_cast<size_t>(random.uniform(1, 200)),
                                  .expectedRatio = std::pow(0.1, random.uniform(0., 4.)),
                                  .stagesLeft = random.uniform(0, 5)};
      WindowSet expected(mine.cycle.window());
      const uint64_t first = next;
      for (; expected.size() < request.count; ++next) {
        if (passes[next % passes.size()]) expected.append(mine.cycle[next % passes.size()]);
      }
      const MinedNegatives mined = miner.mine(FlatCascade(mine.pool, stages), request);
      CAPTURE(seed, stages.size());
      REQUIRE(std::ranges::equal(mined.windows.pixels(), expected.pixels()));
      REQUIRE(mined.drawn == next - first);
      REQUIRE(mine.stream.indexOf(miner.position()) == next);
      stages.push_back(randomStage(mine.pool, 1, random));
      for (size_t i = 0; i < passes.size(); ++i)
        passes[i] = passes[i] && plainAccepts(mine.cycle[i], mine.pool, {stages.back()});
    }
    wrapped |= miner.hasWrapped();
  }
  CHECK(wrapped);
}

TEST_CASE("The miner gives up at its limit, after a barren cycle, or when told to") {
  cv::RNG random(1);
  const Mine mine(random, {FeatureType::lbp, {8, 7}}, SIZE_MAX);
  NegativeMiner miner(mine.stream, mine.images, *mine.scanner, {});
  std::vector<Stage> stages{randomStage(mine.pool, 1, random)};

  size_t passing = 0;
  for (size_t i = 0; i < 777; ++i) passing += plainAccepts(mine.cycle[i], mine.pool, stages) ? 1 : 0;
  const MinedNegatives limited = miner.mine(FlatCascade(mine.pool, stages), {.count = 777, .drawLimit = 777});
  CHECK(limited.windows.size() == passing);
  CHECK(limited.drawn == 777);
  CHECK(!limited.exhausted);

  std::stop_source stop;
  stop.request_stop();
  CHECK_THROWS_AS(miner.mine(FlatCascade(mine.pool, stages), {.count = 1}, stop.get_token()), Interrupted);

  stages.push_back(stages.back());
  stages.back().threshold = 100;
  const MinedNegatives barren = miner.mine(FlatCascade(mine.pool, stages), {.count = 10});
  CHECK(barren.exhausted);
  CHECK(barren.drawn == mine.cycle.size());
}

}  // namespace cascade::test
