#include "gpu/cascade/cuda_engines.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/network_cases.hpp"

namespace cascade::test {
namespace {

std::unique_ptr<NetworkEngine> gpuNetworkEngine() {
  requireGpuOrSkip();
  std::unique_ptr<NetworkEngine> engine;
  makeCudaEngines(0, CudaBudget::within(1 << 28)).withNetworks([&](const NetworkEngineMaker& make) {
    engine = make();
  });
  return engine;
}

}  // namespace

TEST_CASE("A network gives the CPU's bits on the GPU", "[gpu][network]") {
  const int seed = GENERATE(range(0, 6));
  const int crops = GENERATE(3, 1100);
  const auto outputsOn = [&](NetworkEngine& engine) {
    const NetworkCase made(engine, seed, crops);
    return NetworkRunner(engine, made.network).run(made.batch.plans);
  };
  CHECK(cv::norm(outputsOn(*gpuNetworkEngine()), outputsOn(*makeCpuNetworkEngine()), cv::NORM_INF) == 0);
}

TEST_CASE("A network is trained to the CPU's bits on the GPU", "[gpu][network]") {
  const int seed = GENERATE(range(0, 6));
  const int crops = GENERATE(8, 256);
  CHECK(trainedBriefly(*gpuNetworkEngine(), seed, crops, 3) ==
        trainedBriefly(*makeCpuNetworkEngine(), seed, crops, 3));
}

}  // namespace cascade::test
