// Cases of a few blocks each, since compute-sanitizer's racecheck slows a kernel thousands of times.

#include "apps/demo/drawn_faces.hpp"
#include "features/base/opencv_view.hpp"
#include "gpu/cascade/cuda_engines.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/network_cases.hpp"
#include "trainer/boosting/split_search.hpp"

namespace cascade::test {
namespace {

void checkGpuEqualsCpu(const auto& resultOn) {
  requireGpuOrSkip();
  CHECK((resultOn(makeCudaEngines(0, CudaBudget::within(1 << 28))) == resultOn(makeCpuEngines())));
}

}  // namespace

TEST_CASE("A few tiles of windows thin out on the GPU as on the CPU", "[gpu][races]") {
  const Size window{8, 7};
  const FeaturePool pool(GENERATE_REF(from_range(featureKinds(window))));
  cv::RNG random(5);
  const cv::Mat image = noise({44, 30}, random);
  // Each stage keeps about three quarters, so a tile goes through all its ways of sharing windows out.
  std::vector<Stage> stages(12);
  for (int i = 0; Stage& stage : stages)
    (stage = randomStage(pool, i++ % 4 == 2 ? 2 : 1, random)).threshold = -1;
  const FlatCascade cascade(pool, stages);

  const ScanPlan levels{{{44, 30}, {{axisUpTo(0, 1, 1, 36), axisUpTo(0, 1, 1, 23)}}}};
  const std::vector<ScanJob> jobs{{0, asView(image), &levels}};
  checkGpuEqualsCpu([&](const CascadeEngines& engines) {
    auto hits = engines.scanner->scan(cascade, jobs, SIZE_MAX, {}).value_or(std::vector<ScanHit>());
    std::ranges::sort(hits);
    return hits;
  });
  const DetectionPlan plan = detectionPlan(asView(image).size, window, {.scaleFactor = 2.1});
  checkGpuEqualsCpu([&](const CascadeEngines& engines) {
    return engines.makeDetector(cascade)->detect(asView(image), plan, Detail::depths).depths;
  });
}

TEST_CASE("A few features give the CPU's split on the GPU", "[gpu][races]") {
  const FeaturePool pool(
      GENERATE(FeatureParams{FeatureType::haar, {4, 4}}, FeatureParams{FeatureType::lbp, {7, 7}}));
  cv::RNG random(6);
  SampleTables tables(pool);
  tables.load(facesThenClutter(pool.params().window, 40, random).pixels());
  const BoostState state(GENERATE(BoostType::gentle, BoostType::discrete), 40, 80);
  const std::vector<uint32_t> members = state.activeSamples(1);
  checkGpuEqualsCpu([&](const CascadeEngines& engines) {
    engines.screen->load(tables, {});
    return findBestSplit(tables, *engines.screen, NodeSamples(state, members)).split;
  });
}

TEST_CASE("A few crops train and run a network to the CPU's bits on the GPU", "[gpu][races]") {
  const int seed = GENERATE(0, 1);
  checkGpuEqualsCpu([&](const CascadeEngines& engines) {
    std::pair<Network, std::vector<float>> result;
    engines.withNetworks([&](const NetworkEngineMaker& make) {
      const std::unique_ptr<NetworkEngine> engine = make();
      const NetworkCase made(*engine, seed, 3);
      result = {trainedBriefly(*engine, seed, 8, 1),
                NetworkRunner(*engine, made.network).run(made.batch.plans).clone().reshape(1, 1)};
    });
    return result;
  });
}

}  // namespace cascade::test
