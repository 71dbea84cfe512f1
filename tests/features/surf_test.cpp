#include <opencv2/imgproc.hpp>

#include "features/surf/surf_description.hpp"
#include "samples/io/area_resize.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

TEST_CASE("SURF equals OpenCV's recorded results", "[data]") {
  requireSurf();
  dataFolder();
  forEachInstructionSet([] { checkSurfOnRecords(Device("cpu")); });
}

TEST_CASE("A batch of SURF gives what its images give one by one") {
  requireSurf();
  checkSurfBatches(Device("cpu"), 12);
}

TEST_CASE("SURF describes windows of every kind as the plain way does") {
  requireSurf();
  forEachInstructionSet([] { checkSurfWindows(Device("cpu"), 120); });
}

TEST_CASE("SURF's patch equals OpenCV's area resize at every size") {
  cv::RNG random(6);
  for (int side = 1; side < 300; ++side) {
    const cv::Mat1b window = noise({side, side}, random);
    cv::Mat1b ours(patchSide, patchSide);
    for (int i = 0; i < patchSide * patchSide; ++i) {
      const AreaSpan rows(side, i / patchSide);
      ours(i) = patchPixel(side, rows, [&](int row) {
        return weightedRow({side, i % patchSide},
                           [&](int column) { return window(rows.first + row, column); });
      });
    }
    CAPTURE(side);
    CHECK(areIdentical(ours, resizedByArea(window, ours.size())));
  }
}

TEST_CASE("SURF's samples are the same in fixed point wherever that is chosen, also past the border") {
  cv::RNG random(8);
  cv::Mat1i quads(30, 40);
  for (int& quad : quads) quad = static_cast<int>(random.next());
  const auto quadAt = [&](int x, int y) { return static_cast<uint32_t>(quads(y, x)); };
  int differing = 0;
  int suited = 0;
  constexpr int rounds = 400;
  for (int round = 0; round < rounds; ++round) {
    SurfPoint point{random.uniform(0.F, 40.F), random.uniform(0.F, 30.F), random.uniform(9.F, 20.F),
                    round % 2 == 0 ? random.uniform(0.F, 360.F) : 90 * random(4) + random.uniform(0.F, 0.3F)};
    // Samples halfway between two pixels.
    if (round % 10 == 1) point = {std::rint(point.x) + 0.5F, std::rint(point.y), point.size, 0};
    const TurnedWindow window(asSize(quads.size()), point, round % 8 == 0);
    if (!window.suitsFixedPoint()) continue;
    ++suited;
    TurnedWindow::Vector row = window.firstRow();
    for (int y = 0; y < window.side(); ++y, row = window.rowAfter(row)) {
      for (int x = 0; x < window.side(); ++x) {
        if (window.sampleOfRow<FixedCoordinate>(row, x, quadAt) !=
            window.sampleOfRow<RealCoordinate>(row, x, quadAt))
          ++differing;
      }
    }
  }
  CHECK(differing == 0);
  CHECK((suited > rounds / 2 && suited < rounds));
}

TEST_CASE("SURF keeps the strongest when asked, and removes only keypoints that it cannot describe") {
  requireSurf();
  cv::RNG random(7);
  const cv::Mat image = clutterIn(1, {200, 150}, random);
  const SurfFeatures all = Surf().detect({image}).front();
  REQUIRE(all.keypoints.size() > 10);
  CHECK(areIdentical(Surf({.strongest = 10}).detect({image}).front().descriptors,
                     all.descriptors.rowRange(0, 10)));
  const std::vector<cv::KeyPoint> given{{50, 50, 400}, all.keypoints[3], {900, 50, 20}, {0, 0, 20}};
  const SurfFeatures kept = Surf().describe({image}, {given}).front();
  REQUIRE(kept.keypoints.size() == 2);
  CHECK(areIdentical(kept.descriptors.row(0), all.descriptors.row(3)));

  CHECK_CONTAINS(errorOf([&] { Surf().describe({image}, {{{5, 5, 0}}}); }), "sizes start at 2");
  CHECK_CONTAINS(errorOf([&] { Surf().detect({image}, {image.t()}); }), "mask 0");
  CHECK_CONTAINS(errorOf([&] { Surf().detect({cv::Mat1f(image)}); }), "8-bit");
  CHECK_CONTAINS(errorOf([] { Surf({.octaves = 0}); }), "1 to 12 octaves");
  CHECK_CONTAINS(errorOf([] { Surf().finish(); }), "needs a detectAsync");
}

}  // namespace cascade::test
