#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "features/cascade/integral_band.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {

TEST_CASE("Any part of a resized image equals OpenCV's exact resize") {
  cv::RNG random(1);
  for (int round = 0; round < 300; ++round) {
    const cv::Mat source = noise({random.uniform(1, 90), random.uniform(1, 90)}, random);
    const Size level{random.uniform(1, 100), random.uniform(1, 100)};
    const cv::Point corner{random.uniform(0, level.width), random.uniform(0, level.height)};
    cv::Mat part(level.height - corner.y, level.width - corner.x, CV_8UC1);
    resizePart(asView(source), level, {corner.x, corner.y, part.cols, part.rows}, part.data);
    CAPTURE(round);
    REQUIRE(cv::norm(part, resized(source, level)(cv::Rect(corner, part.size())), cv::NORM_INF) == 0);
  }
}

TEST_CASE("A band's box sums equal those of OpenCV's integral tables") {
  forEachInstructionSet([] {
    cv::RNG random(2);
    IntegralBand band;
    constexpr int side = 8;
    for (int round = 0; round < 40; ++round) {
      const cv::Mat source = noise({random.uniform(side, 300), random.uniform(side, 200)}, random);
      const Size level{random.uniform(side, source.cols + 1), random.uniform(side, source.rows + 1)};
      cv::Mat_<int> sums;
      cv::Mat_<double> squares;
      cv::Mat_<int> tilted;
      cv::integral(resized(source, level), sums, squares, tilted, CV_32S, CV_64F);
      band.start(asView(source), level, {true, true}, side);
      const IntegralLayout layout = band.layout();
      int wrong = 0;
      for (int y = 0; y + side <= level.height; y += random.uniform(1, 20)) {
        const uint32_t* row = band.rowsFrom(y);
        for (int x = 0; x + side <= level.width; ++x) {
          const auto whole = [&](const auto& table) {
            return static_cast<uint32_t>(table(y, x) - table(y, x + side) - table(y + side, x) +
                                         table(y + side, x + side));
          };
          const BoxCorners box = boxCorners({0, 0, side, side}, false, layout);
          const uint32_t diamond =
              tilted(y, x + 3) - tilted(y + 3, x) - tilted(y + 5, x + 8) + tilted(y + 8, x + 5);
          if (boxSum(row + x, box) != whole(sums) ||
              boxSum(row + x + layout.squares, box) != whole(squares) ||
              boxSum(row + x, boxCorners({3, 0, 5, 3}, true, layout)) != diamond) {
            ++wrong;
          }
        }
      }
      CAPTURE(round);
      REQUIRE(wrong == 0);
    }
  });
}

TEST_CASE("Box sums stay right where the tables wrap") {
  const cv::Mat white(4200, 4200, CV_8UC1, cv::Scalar(255));
  IntegralBand band;
  band.start(asView(white), {4200, 4200}, {.squares = true}, 256);
  const uint32_t* corner = band.rowsFrom(4200 - 256) + 4200 - 256;
  const BoxCorners box = boxCorners({0, 0, 256, 256}, false, band.layout());
  CHECK(boxSum(corner, box) == 255U * 65536);
  CHECK(boxSum(corner + band.layout().squares, box) == 255U * 255 * 65536);
  const Rect inner = contrastBox({256, 256});
  const BoxCorners corners = boxCorners(inner, false, band.layout());
  CHECK(contrast(inner, boxSum(corner, corners), boxSum(corner + band.layout().squares, corners)) == 0);
}

}  // namespace cascade::test
