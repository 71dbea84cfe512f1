#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "features/cascade/window_gather.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "trainer/model/stage_lanes.hpp"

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

namespace {

constexpr int windowSide = 8;

/// OpenCV's sums in a window of `windowSide` pixels.
struct WindowSums {
  explicit WindowSums(const cv::Mat& image) { cv::integral(image, sums, squares, tilted, CV_32S, CV_64F); }

  static uint32_t whole(const auto& table, int x, int y) {
    return static_cast<uint32_t>(table(y, x) - table(y, x + windowSide) - table(y + windowSide, x) +
                                 table(y + windowSide, x + windowSide));
  }
  uint32_t diamond(int x, int y) const {
    return tilted(y, x + 3) - tilted(y + 3, x) - tilted(y + 5, x + 8) + tilted(y + 8, x + 5);
  }

  cv::Mat_<int> sums;
  cv::Mat_<double> squares;
  cv::Mat_<int> tilted;
};

/// A window's table, of any form.
struct FormedTable {
  const void* entries;
  TableForm form;
  IntegralLayout layout;
  int pitch;
  ptrdiff_t start;

  uint32_t sum(Rect box, bool tilted, int plane = 0) const {
    const auto dealt = [&](int offset) {
      const int column = offset / layout.x % pitch;
      return form.isDealt ? offset + (dealtColumn(column, pitch) - column) * layout.x : offset;
    };
    const BoxCorners plain = boxCorners(box, tilted, layout);
    const BoxCorners corners{dealt(plain.origin), dealt(plain.alongWidth), dealt(plain.alongHeight),
                             dealt(plain.opposite)};
    return form.isNarrow ? boxSum(static_cast<const uint16_t*>(entries) + start, corners)
                         : boxSum(static_cast<const uint32_t*>(entries) + start + plane, corners);
  }
  bool agreesWith(const WindowSums& truth, int x, int y) const {
    return sum({0, 0, windowSide, windowSide}, false) == WindowSums::whole(truth.sums, x, y) &&
           (!form.planes.tilted || sum({3, 0, 5, 3}, true) == truth.diamond(x, y));
  }
};

}  // namespace

TEST_CASE("Box sums in a band, and in windows gathered from it, equal those of OpenCV's integral tables") {
  forEachInstructionSet([] {
    cv::RNG random(2);
    IntegralBand band;
    WindowGather gather;
    for (int round = 0; round < 80; ++round) {
      const cv::Mat source =
          noise({random.uniform(windowSide, 300), random.uniform(windowSide, 200)}, random);
      const Size level = round % 5 == 0 ? Size{source.cols, source.rows}
                                        : Size{random.uniform(windowSide, source.cols + 1),
                                               random.uniform(windowSide, source.rows + 1)};
      const WindowSums truth(resized(source, level));
      const bool isNarrow = round % 2 == 0;
      const TableForm form{{!isNarrow, !isNarrow}, isNarrow, round % 4 < 2};
      const int step = form.isDealt ? 2 : 1;
      const int lanes = laneCount(isNarrow);
      band.start(asView(source), level, form, windowSide);
      gather.start(band, form, {windowSide, windowSide}, lanes);
      int wrong = 0;
      for (int first = 0, last = 0; first + windowSide <= level.height;
           first = last + random.uniform(0, 20)) {
        last = std::min(first + random.uniform(0, band.height()), level.height - windowSide);
        const void* entries = band.rows(first, last);
        std::vector<cv::Point> corners;
        std::vector<int32_t> starts;
        for (int i = 0; i < 64; ++i) {
          const int x = i == 0 ? (level.width - windowSide) / step
                               : random.uniform(0, (level.width - windowSide) / step + 1);
          const cv::Point at = corners.emplace_back(x * step, random.uniform(first, last + 1));
          starts.push_back(static_cast<int32_t>(band.layout().at(x, at.y - first)));
          const FormedTable table{entries, form, band.layout(), band.pitch(), starts.back()};
          if (!table.agreesWith(truth, at.x, at.y)) ++wrong;
          if (!isNarrow && table.sum({0, 0, windowSide, windowSide}, false, band.layout().squares) !=
                               WindowSums::whole(truth.squares, at.x, at.y)) {
            ++wrong;
          }
        }
        const void* gathered = gather.copy(entries, starts.data());
        for (int i = 0; i < lanes; ++i) {
          const FormedTable table{gathered, form, gather.layout(), gather.pitch(), i};
          if (!table.agreesWith(truth, corners[i].x, corners[i].y)) ++wrong;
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
  band.start(asView(white), {4200, 4200}, {.planes = {.squares = true}}, 256);
  const void* entries = nullptr;
  for (int y = 0; y <= 4200 - 256; y += 8) entries = band.rows(y, y);
  const uint32_t* corner = static_cast<const uint32_t*>(entries) + 4200 - 256;
  const BoxCorners box = boxCorners({0, 0, 256, 256}, false, band.layout());
  CHECK(boxSum(corner, box) == 255U * 65536);
  CHECK(boxSum(corner + band.layout().squares, box) == 255U * 255 * 65536);
  const Rect inner = contrastBox({256, 256});
  const BoxCorners corners = boxCorners(inner, false, band.layout());
  CHECK(contrast(inner, boxSum(corner, corners), boxSum(corner + band.layout().squares, corners)) == 0);
}

}  // namespace cascade::test
