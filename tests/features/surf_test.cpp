#include <opencv2/imgproc.hpp>

#include "features/surf/surf_description.hpp"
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
    cv::Mat theirs;
    cv::resize(window, theirs, ours.size(), 0, 0, cv::INTER_AREA);
    CAPTURE(side);
    CHECK(areIdentical(ours, theirs));
  }
}

TEST_CASE("The GPU's packed pixels give SURF the CPU's samples, also past the border") {
  cv::RNG random(8);
  const cv::Mat1b image = noise({40, 30}, random);
  std::vector<uint32_t> quads;
  for (int y = 0; y < image.rows; ++y) {
    for (int x = 0; x < image.cols; ++x) {
      const int right = std::min(x + 1, image.cols - 1);
      const int below = std::min(y + 1, image.rows - 1);
      quads.push_back(asQuad(image(y, x), image(y, right), image(below, x), image(below, right)));
    }
  }
  int differing = 0;
  for (int round = 0; round < 40; ++round) {
    SurfPoint point;
    point.x = random.uniform(0.F, 40.F);
    point.y = random.uniform(0.F, 30.F);
    point.size = random.uniform(9.F, 20.F);
    point.angle = random.uniform(0.F, 360.F);
    const TurnedWindow window(asRaster(image), point, round % 4 == 0);
    TurnedWindow::RowStart row = window.firstRow();
    for (int y = 0; y < window.side(); ++y, row = window.rowAfter(row)) {
      for (int x = 0; x < window.side(); ++x) {
        const TurnedWindow::Position at = window.positionOf(row, x);
        const TurnedWindow::Place place = window.placeOf(at, window.reachAt(at));
        if (window.sample(row, x, quads.data()) != place.blend(window.pixelsAt(place.offset, place.reach)))
          ++differing;
      }
    }
  }
  CHECK(differing == 0);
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
