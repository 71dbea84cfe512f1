#include "features/base/opencv_view.hpp"
#include "samples/windows/stream_plan.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/plain_stream.hpp"

#include <set>

namespace cascade::test {

TEST_CASE("The k-th window of the stream is the k-th that drawing one by one gives") {
  cv::RNG random(1);
  for (const Size window : {Size{6, 6}, {7, 4}, {3, 9}}) {
    const std::vector<Size> sizes{{40, 31}, {2, 50}, window, {window.width + 2, 44}, {33, 25}};
    std::vector<cv::Mat> images;
    images.reserve(sizes.size());
    for (const Size size : sizes) images.push_back(noise(size, random));
    const WindowSet cycle = plainCycle(images, window);
    const NegativeStream stream(sizes, window);
    REQUIRE(stream.windowsPerCycle() == cycle.size());
    std::vector<uint8_t> pixels(window.area());
    for (uint64_t index = 0; index < 2 * cycle.size(); index += random.uniform(1, 5)) {
      const StreamPosition position = stream.positionAt(index);
      REQUIRE(stream.indexOf(position) == index);
      const WindowPlace place = stream.placeOf(position);
      resizePart(asView(images[place.image]), {place.levelWidth, place.levelHeight},
                 {place.x, place.y, window.width, window.height}, pixels.data());
      REQUIRE(std::equal(pixels.begin(), pixels.end(), cycle[index % cycle.size()]));
    }
  }
}

TEST_CASE("The count of distinct windows is that of the distinct places in a cycle") {
  cv::RNG random(3);
  for (int round = 0; round < 40; ++round) {
    const Size window{random.uniform(3, 12), random.uniform(3, 12)};
    const Size image{window.width + random.uniform(0, 50), window.height + random.uniform(0, 50)};
    const NegativeStream stream({image}, window);
    std::set<WindowPlace> places;
    for (uint64_t i = 0; i < stream.windowsPerCycle(); ++i)
      places.insert(stream.placeOf(stream.positionAt(i)));
    REQUIRE(distinctWindowCount(image, window) == places.size());
  }
}

TEST_CASE("A plan for many visits holds each of their draws once") {
  cv::RNG random(2);
  for (int round = 0; round < 60; ++round) {
    const Size window{random.uniform(3, 14), random.uniform(3, 14)};
    const Size image{window.width + random.uniform(0, 70), window.height + random.uniform(0, 70)};
    const NegativeStream stream({image}, window);
    const uint64_t first = random.uniform(0, 500);
    const uint32_t count = random.uniform(1, static_cast<int>(window.area()) + 1);
    const StreamPlan plan(image, window, stream.shiftOf(first), count);
    std::vector<StreamPosition> positions;
    for (size_t level = 0; level < plan.levels().size(); ++level) {
      for (const auto& [across, down] : plan.levels()[level].grids) {
        for (int i = 0; i < across.count * down.count; ++i) {
          plan.appendPositions(level, across.at(i % across.count), down.at(i / across.count), first, 1,
                               positions);
        }
      }
    }
    std::ranges::sort(positions);
    CAPTURE(round);
    REQUIRE(positions.size() == stream.indexOf({first + count, 0}) - stream.indexOf({first, 0}));
    REQUIRE(positions.size() == plan.drawCount());
    REQUIRE((std::ranges::adjacent_find(positions) == positions.end()));
  }
}

}  // namespace cascade::test
