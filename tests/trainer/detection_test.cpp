#include "tests/support/catch.hpp"
#include "tests/support/detector_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "trainer/detection/grouping.hpp"

namespace cascade::test {

TEST_CASE("The CPU detector equals OpenCV's with random models", "[long]") {
  checkDetectorOnRandomModels(makeCpuEngines(), 24);
  forEachInstructionSet([] { checkDetectorOnRandomModels(makeCpuEngines(), 4); });
}

TEST_CASE("The CPU detector equals OpenCV's with OpenCV's cascades", "[long]") {
  checkDetectorOnShippedModels(makeCpuEngines(), drawnImages());
}

TEST_CASE("The CPU detector equals OpenCV's on photographs") {
  checkDetectorOnShippedModels(makeCpuEngines(), photographs());
}

TEST_CASE("CPU detectors on several threads do not disturb each other") {
  checkDetectorOnThreads(makeCpuEngines());
}

TEST_CASE("The skipped windows are those that a walk along the row skips") {
  cv::RNG random(1);
  for (int round = 0; round < 2000; ++round) {
    const uint32_t rejected = round < 2 ? ~0U : random.next() | (round % 3 == 0 ? random.next() : 0);
    uint64_t skipped = round % 2;
    for (int i = 0; i < 32; ++i) {
      if ((skipped >> i & 1) == 0 && (rejected >> i & 1) != 0) skipped |= uint64_t{2} << i;
    }
    REQUIRE(skippedWindows(rejected, round % 2 == 1) == skipped);
  }
}

TEST_CASE("A score's whole part is the neighbour count, and its fraction grows with the margin") {
  CHECK(WindowGroup{{}, 7, 0}.score() == 7);
  CHECK(WindowGroup{{}, 7, 1}.score() == 7.5);
  CHECK(WindowGroup{{}, 7, 1e30F}.score() == 7.999);
}

}  // namespace cascade::test
