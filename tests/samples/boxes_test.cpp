#include "samples/dataset/boxes.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "samples/windows/window_choice.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace cascade::test {

TEST_CASE("A box across the border is clipped if most of it is inside, and an empty one is skipped") {
  Inputs inputs;
  const cv::Mat image = inputs.picture("a.png");
  inputs.text("info", "a.png 1 72 -2 10 10\na.png 1 76 0 10 10\na.png 1 0 0 0 16\n");
  const Crops crops = inputs.crops("info");
  REQUIRE(crops.windows.size() == 1);
  CHECK(cv::norm(asMat({crops.windows[0], {8, 8}}), image(cv::Rect(72, 0, 8, 8))) == 0);
  const std::vector<std::string> warnings = summarise(crops.findings);
  REQUIRE(warnings.size() == 3);
  CHECK_CONTAINS(warnings[0], "info, line 3 (0 0 0 16 in 80x60)");
  CHECK_CONTAINS(warnings[1], "info, line 2");
  CHECK_CONTAINS(warnings[2], "clipped: 1");
  CHECK(inputs.boxes("info").starts_with("a.png: 72 -2 10 10"));
}

TEST_CASE("A box is widened to the window's shape, with the border repeated") {
  Inputs inputs;
  const cv::Mat image = inputs.picture("a.png");
  inputs.text("info", "a.png 3 20 10 4 16 0 30 4 8 0 59 80 1");
  const Crops crops = inputs.crops("info");
  REQUIRE(crops.windows.size() == 3);
  cv::Mat expected;
  cv::resize(image(cv::Rect(14, 10, 16, 16)), expected, {8, 8}, 0, 0, cv::INTER_AREA);
  CHECK(cv::norm(asMat({crops.windows[0], {8, 8}}), expected) == 0);
  cv::copyMakeBorder(image(cv::Rect(0, 30, 6, 8)).clone(), expected, 0, 0, 2, 0, cv::BORDER_REPLICATE);
  CHECK(cv::norm(asMat({crops.windows[1], {8, 8}}), expected) == 0);
}

TEST_CASE("Background parts touch no object and no other part, and the first is the largest there is") {
  cv::RNG random(1);
  for (int round = 0; round < 60; ++round) {
    const cv::Size size = round % 10 == 0 ? cv::Size(900, 700) : cv::Size(24, 20);
    ImageEntry entry{"", "", true};
    cv::Mat1b taken = cv::Mat1b::zeros(size);
    for (int i = round % 10 == 0 ? 300 : random.uniform(0, 6); i > 0; --i) {
      const cv::Rect box(random.uniform(-3, size.width), random.uniform(-3, size.height),
                         random.uniform(1, 9), random.uniform(1, 9));
      entry.objects.push_back({box, ""});
      taken(box & cv::Rect({}, size)) = 1;
    }
    const std::vector<cv::Rect> parts = partsWithoutObjects(entry, size, {3, 3});
    REQUIRE(!parts.empty());
    int largest = 0;
    for (int i = 0; size.width == 24 && i < size.area() * size.area(); ++i) {
      const cv::Rect box(i % 24, i / 24 % 20, i / 480 % 24 + 1, i / 480 / 24 + 1);
      if (box.area() <= largest || std::min(box.width, box.height) < 3 || box.br().x > 24 || box.br().y > 20)
        continue;
      if (cv::countNonZero(taken(box)) == 0) largest = box.area();
    }
    if (size.width == 24) REQUIRE(parts.front().area() == largest);
    for (const cv::Rect& part : parts) {
      REQUIRE(cv::countNonZero(taken(part)) == 0);
      taken(part) = 1;
    }
  }
}

TEST_CASE("The window takes the objects' usual shape") {
  Inputs inputs;
  inputs.picture("a.png", {200, 200});
  inputs.text("wide", "a.png 3 0 0 160 40 0 0 80 20 0 0 50 50");
  CHECK(windowForObjects(inputs.read("wide"), {}) == Size{48, 12});
  CHECK(windowForObjects(inputs.read("wide"), {0, 20}) == Size{80, 20});
  inputs.text("small", "a.png 1 0 0 15 15");
  CHECK(windowForObjects(inputs.read("small"), {}) == Size{15, 15});
}

}  // namespace cascade::test
