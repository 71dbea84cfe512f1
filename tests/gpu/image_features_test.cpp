#include <tbb/parallel_for.h>

#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"

namespace cascade::test {
namespace {

Device gpuDeviceOrSkip() {
  requireGpuOrSkip();
  return Device("cuda");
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

TEST_CASE("HOG on the GPU delivers more hits than it had room for", "[gpu][features]") {
  Hog hog(peopleDetector(), gpuDeviceOrSkip());
  cv::RNG random(13);
  const std::vector images{clutterIn(1, {1280, 720}, random)};
  const HogSearch everything{.hitThreshold = -100, .groupThreshold = 0};
  const auto expected = Hog(peopleDetector(), Device("cpu")).detect(images, everything);
  REQUIRE(expected[0].size() > 65536);
  for (int call = 0; call < 2; ++call) CHECK((hog.detect(images, everything) == expected));
}

TEST_CASE("SURF on the GPU equals OpenCV's recorded results", "[gpu][features]") {
  requireSurf();
  checkSurfOnRecords(gpuDeviceOrSkip());
}

TEST_CASE("A batch of SURF on the GPU gives what the CPU gives one by one", "[gpu][kernels][features]") {
  requireSurf();
  checkSurfBatches(gpuDeviceOrSkip(), 4);
}

TEST_CASE("SURF on the GPU describes windows of every kind as the plain way does",
          "[gpu][kernels][features]") {
  requireSurf();
  // The largest has more rows under one row of its patch than a thread block holds.
  checkSurfWindows(gpuDeviceOrSkip(), 730);
}

TEST_CASE("A batch of SURF that fills the GPU gives the CPU's bits", "[gpu][kernels][features]") {
  requireSurf();
  const Device device = gpuDeviceOrSkip();
  cv::RNG random(14);
  std::vector<cv::Mat> images(9);
  for (cv::Mat& image : images) image = clutterIn(1, {640, 400}, random);
  const SurfOptions options{.strongest = 50};
  CHECK(std::ranges::equal(Surf(options, device).detect(images), Surf(options, Device("cpu")).detect(images),
                           areIdentical, &SurfFeatures::descriptors, &SurfFeatures::descriptors));
}

TEST_CASE("Filters on the GPU equal OpenCV's", "[gpu][kernels][features]") {
  checkFilters(filterOn(gpuDeviceOrSkip()), 250);
}

TEST_CASE("Filters on the GPU equal OpenCV's for large images", "[gpu][features]") {
  checkFilters(filterOn(gpuDeviceOrSkip()), 40, 800);
  checkFiltersOnViews(gpuDeviceOrSkip(), 16, 11'000'000);
}

TEST_CASE("Filters on the GPU read and write views at every alignment", "[gpu][kernels][features]") {
  // Smaller ones are left to another kernel.
  checkFiltersOnViews(gpuDeviceOrSkip(), 240, 140'000);
}

TEST_CASE("Filters write small results straight into pinned memory", "[gpu][kernels][features]") {
  const Device device = gpuDeviceOrSkip();
  checkFilters(filterOn(device, Memory::pinned), 32);
}

TEST_CASE("Large images and views reach the GPU and come back whole", "[gpu][kernels][features]") {
  const Device device = gpuDeviceOrSkip();
  cv::RNG random(10);
  // Rows longer than a staging buffer, several buffers, and less than one.
  for (const cv::Size size : {cv::Size(5'000'000, 3), {4001, 3333}, {2048, 2048}, {301, 7}}) {
    const cv::Mat whole = noise(asSize(size), random);
    for (const cv::Rect part : {cv::Rect({}, size), cv::Rect(3, 1, size.width - 5, size.height - 2)}) {
      cv::Mat there;
      device.copyAsync(whole(part), there, Memory::gpu);
      const cv::Mat back = cv::Mat1b::zeros(size);
      cv::Mat view = back(part);
      device.copyAsync(there, view);
      device.wait();
      CAPTURE(size, part);
      CHECK(areIdentical(view, whole(part)));
      CHECK(cv::sum(back) == cv::sum(view));
    }
  }
}

TEST_CASE("Many small images share their transfers, and keep their descriptors", "[gpu][kernels][features]") {
  const Device device = gpuDeviceOrSkip();
  cv::RNG random(11);
  std::vector<cv::Mat> images(40);
  for (cv::Mat& image : images)
    image = clutterIn(1 + 2 * random(2), {random.uniform(64, 120), random.uniform(128, 170)}, random);
  CHECK(std::ranges::equal(Hog({}, device).compute(images), Hog({}, Device("cpu")).compute(images),
                           areIdentical));
}

TEST_CASE("`auto` keeps the order of filters that run on different devices", "[gpu][features]") {
  requireGpuOrSkip();
  const Device device("auto");
  const cv::Mat kernel = cv::Mat1f(3, 3, 1 / 9.F);
  Filter blur(kernel, {}, device);
  cv::RNG random(12);
  const cv::Mat image = device.allocate({3840, 2160}, CV_8U, Memory::pinned);
  noise(asSize(image.size()), random).copyTo(image);
  const cv::Rect lastToArrive(3800, 2130, 40, 30);
  std::vector<cv::Mat> large;
  blur.applyAsync({image}, large, Memory::pinned);
  const cv::Mat small = blur.apply({large[0](lastToArrive)})[0];
  Filter onCpu(kernel, {}, Device("cpu"));
  CHECK(areIdentical(small, onCpu.apply({onCpu.apply({image})[0](lastToArrive)})[0]));
}

TEST_CASE("Results stay on the GPU from one call to the next", "[gpu][kernels][features]") {
  requireGpuOrSkip();
  // A null stream is CUDA's default one, and the only stream that a test can name without CUDA's headers.
  for (const Device& device : {Device("cuda"), Device("auto"), Device(0, nullptr)})
    checkChainOnDevice(device);
}

TEST_CASE("Streams on several threads give the same bytes every time", "[gpu][features][threads]") {
  requireSurf();
  requireGpuOrSkip();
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
