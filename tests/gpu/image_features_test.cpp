#include <tbb/parallel_for.h>

#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "trainer/detection/opencv_detector.hpp"

namespace cascade::test {
namespace {

Device gpuDeviceOrSkip() {
  try {
    return Device("cuda");
  } catch (const std::runtime_error& error) {
    skipTest(error.what());
  }
}

}  // namespace

TEST_CASE("HOG on the GPU equals OpenCV's in a few cases", "[gpu][kernels][features]") {
  checkHogDescriptors(gpuDeviceOrSkip(), 12);
  checkHogDetection(gpuDeviceOrSkip(), 4);
}

TEST_CASE("HOG on the GPU equals OpenCV's in many cases", "[gpu][features]") {
  checkHogDescriptors(gpuDeviceOrSkip(), 200);
  checkHogDetection(gpuDeviceOrSkip(), 60);
}

TEST_CASE("HOG on the GPU finds OpenCV's people in a street", "[gpu][features]") {
  checkHogOnStreet(gpuDeviceOrSkip());
}

TEST_CASE("HOG on the GPU gives the CPU's bits, for a batch that takes several parts", "[gpu][features]") {
  const Device device = gpuDeviceOrSkip();
  cv::RNG random(8);
  const std::vector<cv::Mat> images{clutterIn(3, {1920, 1080}, random), clutterIn(1, {70, 130}, random),
                                    clutterIn(1, {1280, 720}, random)};
  const HogSearch search{.hitThreshold = -2, .groupThreshold = 0};
  CHECK((Hog(peopleDetector(), device).detect(images, search) ==
         Hog(peopleDetector(), Device("cpu")).detect(images, search)));
}

TEST_CASE("SURF on the GPU equals OpenCV's recorded results", "[gpu][features]") {
  requireSurf();
  checkSurfOnRecords(gpuDeviceOrSkip());
}

TEST_CASE("A batch of SURF on the GPU gives what the CPU gives one by one", "[gpu][kernels][features]") {
  requireSurf();
  checkSurfBatches(gpuDeviceOrSkip(), 4);
}

TEST_CASE("Filters on the GPU equal OpenCV's", "[gpu][kernels][features]") {
  checkFilters(filterOn(gpuDeviceOrSkip()), 250);
}

TEST_CASE("Results stay on the GPU from one call to the next", "[gpu][kernels][features]") {
  gpuDeviceOrSkip();
  // A null stream is CUDA's default one, and the only stream that a test can name without CUDA's headers.
  for (const Device& device : {Device("cuda"), Device(0, nullptr)}) checkChainOnDevice(device);
}

TEST_CASE("Streams on several threads give the same bytes every time", "[gpu][features][threads]") {
  requireSurf();
  gpuDeviceOrSkip();
  cv::RNG random(9);
  const cv::Mat image = clutterIn(3, {320, 240}, random);
  std::vector<std::array<cv::Mat, 2>> results(16);
  tbb::parallel_for(size_t{0}, results.size(), [&](size_t i) {
    const Device device("cuda");
    results[i] = {Hog({}, device).compute({image})[0], Surf({}, device).detect({image})[0].descriptors};
  });
  for (const auto& result : results) CHECK(std::ranges::equal(result, results[0], areIdentical));
}

}  // namespace cascade::test
