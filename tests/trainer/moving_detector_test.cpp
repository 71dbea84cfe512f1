#include "trainer/backend/moving_detector.hpp"

#include <atomic>

#include "tests/support/catch.hpp"
#include "tests/support/detector_checks.hpp"

namespace cascade::test {

TEST_CASE("With `auto`, a cascade opens a GPU only for work that repays it, and finds the same there") {
  const DetectionModel model("faces", readRunnableModel(shippedCascade("lbpcascade_frontalface")));
  const cv::Mat image = drawnImages().front();
  std::atomic<int> opened = 0;
  bool hasMoved = false;
  Runtime runtime;
  runtime.log.sink = [&](const Event&) { hasMoved = true; };
  runtime.openEngines = [&] {
    ++opened;
    return makeCpuEngines();
  };
  const auto detectIn = [&](int count, size_t expected) {
    const auto detector = makeMovingDetector(model, runtime);
    detector->expectImages(expected);
    for (int i = 0; i < count; ++i) detector->detect(image, {});
  };

  SECTION("never for one picture") {
    runtime.gpuStart = Seconds(0);
    detectIn(1, 1);
    CHECK(opened == 0);
  }
  SECTION("by the number of pictures to come") {
    runtime.gpuStart = std::chrono::hours(1);
    detectIn(3, 3);
    CHECK(opened == 0);
    detectIn(3, SIZE_MAX);
    CHECK(opened == 1);
  }
  SECTION("at once where the device is given") {
    detectIn(0, 0);
    CHECK(opened == 1);
  }
  SECTION("in a stream of unknown length") {
    runtime.gpuStart = Seconds(0);
    const auto detector = makeMovingDetector(model, runtime);
    const auto boxes = [&] {
      std::vector<Rect> found;
      for (const WindowGroup& group : detector->detect(image, {.minNeighbours = 0}))
        found.push_back(group.box);
      return found;
    };
    const std::vector<Rect> first = boxes();
    while (!hasMoved) boxes();
    CHECK(boxes() == first);
    CHECK(opened == 1);
  }
}

}  // namespace cascade::test
