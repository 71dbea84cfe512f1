#include <map>
#include <set>

#include "apps/demo/drawn_faces.hpp"
#include "features/base/opencv_geometry.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/repeatable_math.hpp"
#include "samples/augmentation/hold_out.hpp"
#include "samples/augmentation/line_sampler.hpp"
#include "samples/augmentation/sheets.hpp"
#include "samples/augmentation/variation.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace cascade::test {
namespace {

cv::Mat painted(const ObjectPainter& painter, uint64_t draw) {
  cv::Mat pixels(painter.window.height, painter.window.width, CV_8UC1);
  painter.paint(0, Random(1, Draw::positives)[draw], pixels.data);
  return pixels;
}

double largestDifference(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() ? cv::norm(a, b, cv::NORM_INF) : 255;
}

cv::Mat mirrorOf(const cv::Mat& image) {
  cv::Mat mirrored;
  cv::flip(image, mirrored, 1);
  return mirrored;
}

}  // namespace

TEST_CASE("Our exponential and rotation agree with the C library's") {
  for (int i = -200; i <= 200; ++i) CHECK(std::abs(exponential(0.1 * i) / std::exp(0.1 * i) - 1) < 1e-3);
  for (int degrees = -180; degrees <= 180; degrees += 5) {
    const Turn turn(static_cast<float>(degrees));
    CHECK(std::hypot(turn.sine - std::sin(degrees * CV_PI / 180),
                     turn.cosine - std::cos(degrees * CV_PI / 180)) < 3e-3);
  }
}

TEST_CASE("Random streams are even, and differ by seed, use and number") {
  const Random stream(0, Draw::rows);
  const std::set<uint64_t> firsts{stream.at(1),
                                  Random(1, Draw::rows).at(1),
                                  Random(0, Draw::ranks).at(1),
                                  stream[0].at(1),
                                  stream[1].at(1),
                                  stream[1][0].at(1),
                                  stream[0][1].at(1)};
  CHECK(firsts.size() == 7);
  std::map<std::vector<size_t>, int> orders;
  for (int i = 0; i < 6000; ++i) ++orders[stream[i].order(3)];
  REQUIRE(orders.size() == 6);
  for (const auto& [order, count] : orders) CHECK(std::abs(count - 1000) < 120);
}

TEST_CASE("A positive without variation is its crop, and another framing shows the real surroundings") {
  Inputs inputs;
  const cv::Mat image = inputs.picture("a.png");
  inputs.text("info", "a.png 1 20 20 40 20\n");
  const Crops crops = cutCrops(inputs.read("info"), {20, 10}, Fit::surround);
  ObjectPainter painter{crops.patches, {20, 10}};
  CHECK(largestDifference(painted(painter, 0), resized(image(cv::Rect(20, 20, 40, 20)), {20, 10})) <= 2);
  painter.placement = {0.25F, -0.2F, 1};
  CHECK(largestDifference(painted(painter, 0), resized(image(cv::Rect(30, 16, 40, 20)), {20, 10})) <= 2);
}

TEST_CASE("An object of the window's size is enlarged as OpenCV's cubic would, nearly") {
  cv::RNG random(8);
  const cv::Mat image = resized(noise({5, 4}, random), {20, 16});
  const ObjectPatch patch = patchAround(image, {0, 0, 20, 16}, {20, 16}, 0);
  cv::Mat expected;
  cv::resize(image, expected, {40, 32}, 0, 0, cv::INTER_CUBIC);
  CHECK(largestDifference(patch.pixels, expected) <= 5);
  CHECK(patch.box == cv::Rect2f(0, 0, 40, 32));
}

TEST_CASE("Positives are mirrored half of the time, or never") {
  cv::RNG random(1);
  const std::vector<ObjectPatch> objects{{noise({12, 9}, random), {0, 0, 12, 9}}};
  for (const bool mirror : {false, true}) {
    int plain = 0;
    int mirrored = 0;
    for (int i = 0; i < 200; ++i) {
      const cv::Mat pixels = painted({objects, {12, 9}, {.mirror = mirror}}, i);
      plain += largestDifference(pixels, objects[0].pixels) <= 2 ? 1 : 0;
      mirrored += largestDifference(pixels, mirrorOf(objects[0].pixels)) <= 2 ? 1 : 0;
    }
    CHECK(plain + mirrored == 200);
    CHECK((mirror ? std::abs(mirrored - 100) < 25 : mirrored == 0));
  }
}

TEST_CASE("Positives move, grow and turn as far as asked, and no further") {
  cv::Mat bar = cv::Mat::zeros(96, 96, CV_8UC1);
  bar(cv::Rect(32, 44, 32, 8)) = 255;
  const std::vector<ObjectPatch> objects{{bar, {16, 16, 64, 64}}};
  const auto largest = [&](const Variation& variation, const auto& measure) {
    double most = 0;
    for (int i = 0; i < 300; ++i)
      most = std::max(most, std::abs(measure(cv::moments(painted({objects, {64, 64}, variation}, i)))));
    return most;
  };
  CHECK(std::abs(largest({.shift = 3}, [](const cv::Moments& m) { return m.m10 / m.m00 - 31.5; }) - 3) < 0.1);
  CHECK(std::abs(
            largest({.scale = 0.2}, [](const cv::Moments& m) { return std::log(m.m00 / (255 * 256)) / 2; }) -
            0.2) < 0.03);
  const double degrees = largest({.rotation = 20}, [](const cv::Moments& m) {
    return std::atan2(2 * m.mu11, m.mu20 - m.mu02) * 90 / CV_PI;
  });
  CHECK(degrees > 17);
  CHECK(degrees < 20.2);
}

TEST_CASE("Near-copies and the objects of one image are held out together or not at all") {
  cv::RNG random(2);
  std::vector<Likeness> items;
  constexpr size_t familySize = 4;
  for (uint64_t family = 0; family < 60; ++family) {
    const cv::Mat scene = resized(noise({8, 8}, random), {82, 82});
    const cv::Mat original = scene(cv::Rect(0, 0, 80, 80));
    const cv::Mat dimmed =
        resized(scene(cv::Rect(2, 2, 80, 80)), {31, 31}) * 0.6 + noise({31, 31}, random) * 0.02;
    for (const cv::Mat& copy : {original, dimmed, mirrorOf(original)}) items.emplace_back(copy, items.size());
    items.emplace_back(noise({40, 40}, random), items.size() - 1);
  }
  std::set<std::vector<size_t>> choices;
  for (int seed = 0; seed < 5; ++seed) {
    const Sides sides = holdOut(items, 40, Random(seed, Draw::holdOut));
    CHECK(sides.heldOut.size() == 40);
    CHECK(sides.trained.size() == 200);
    std::map<size_t, size_t> members;
    for (const size_t item : sides.heldOut) ++members[item / familySize];
    for (const auto& [family, count] : members) CHECK(count == familySize);
    choices.insert(sides.heldOut);
  }
  CHECK(choices.size() == 5);
  CHECK(holdOut(std::vector(30, items[0]), 3, Random(0, Draw::holdOut)).heldOut.empty());
}

TEST_CASE("A line is sampled as OpenCV reflects and blends a picture") {
  forEachInstructionSet([] {
    cv::RNG random(3);
    for (int round = 0; round < 400; ++round) {
      // The longest sides have places past 2^31.
      const auto side = [&](int longIn) {
        return round % 50 == longIn ? 65535 : random.uniform(2, round % 4 == 0 ? 5 : 90);
      };
      const cv::Mat1b image = noise({side(1), side(2)}, random);
      // Coarse walks land exactly on the borders, and may stand still.
      const auto walk = [&](int length) {
        const int64_t grain = random(2) == 0 ? 1 : 1 << 15;
        const auto place = [&](double reach) {
          return static_cast<int64_t>(random.uniform(-reach, reach) * 65536) / grain * grain;
        };
        return Walk{place(3 * length), place(2)};
      };
      const Walk x = walk(image.cols);
      const Walk y = walk(image.rows);
      std::vector<uint8_t> samples(random.uniform(1, 200));
      sampleLine(asView(image), x, y, samples);
      for (int i = 0; i < std::ssize(samples); ++i) {
        const auto taps = [&](Walk along, int length) {
          const int64_t place = along.start + i * along.step;
          const auto pixel = [&](int next) {
            return cv::borderInterpolate(static_cast<int>(place >> 16) + next, length,
                                         cv::BORDER_REFLECT_101);
          };
          const int share = static_cast<int>(place & 65535);
          // Weights have 8 bits, and are rounded towards the picture's first pixel.
          if (pixel(1) < pixel(0)) return std::tuple(pixel(1), pixel(0), ((65536 - share) >> 8) / 256.0);
          return std::tuple(pixel(0), pixel(1), (share >> 8) / 256.0);
        };
        const auto [left, right, across] = taps(x, image.cols);
        const auto [top, bottom, down] = taps(y, image.rows);
        const auto inRow = [&](int row) {
          return image(row, left) * (1 - across) + image(row, right) * across;
        };
        CAPTURE(round, i);
        REQUIRE(samples[i] == cvFloor(inRow(top) * (1 - down) + inRow(bottom) * down + 0.5));
      }
    }
  });
}

TEST_CASE("Sheets show a background in all eight flips and turns, and then warped") {
  cv::RNG random(3);
  const Backgrounds backgrounds({{300, 40}}, random);
  const ImageStore store(backgrounds.list, {{12, 12}});
  Sheets sheets({12, 12}, {.flips = 8});
  CHECK(sheets.add(store, {0}, 1'000'000'000, Random(0, Draw::sheets)) == 1);
  REQUIRE(sheets.count() == 8);
  cv::Mat turned = backgrounds.images[0];
  for (int quarter = 0; quarter < 4; ++quarter) {
    for (const cv::Mat& expected : {turned, mirrorOf(turned)}) {
      int matches = 0;
      for (size_t i = 0; i < 8; ++i)
        matches += largestDifference(asMat(sheets.render(i).view), expected) == 0 ? 1 : 0;
      CHECK(matches == 1);
    }
    turned = mirrorOf(turned.t());
  }

  Sheets warped({12, 12}, {.flips = 1, .zoom = 2});
  warped.add(store, {0}, 20 * sheets.windowCount(0), Random(0, Draw::sheets));
  REQUIRE(warped.count() == 20);
  std::set<double> sums;
  for (size_t i = 0; i < 20; ++i) sums.insert(cv::sum(asMat(warped.render(i).view))[0]);
  CHECK(sums.size() == 20);
}

TEST_CASE("Small backgrounds share sheets, each of them whole") {
  cv::RNG random(4);
  std::vector<Size> sizes(40);
  for (Size& size : sizes) size = {random.uniform(12, 200), random.uniform(12, 200)};
  const Backgrounds backgrounds(sizes, random);
  const ImageStore store(backgrounds.list, {{12, 12}});
  Sheets sheets({12, 12}, {});
  CHECK(sheets.add(store, Random(0, Draw::sheets).order(40), 1, Random(0, Draw::sheets), true) == 40);
  CHECK(sheets.count() < 10);
  for (const cv::Mat& image : backgrounds.images) {
    bool found = false;
    for (size_t i = 0; i < sheets.count() && !found; ++i) {
      const Image drawn = sheets.render(i);
      const cv::Mat sheet = asMat(drawn.view);
      for (int y = 0; y + image.rows <= sheet.rows; ++y) {
        for (int x = 0; x + image.cols <= sheet.cols && !found; ++x) {
          found = std::equal(image.ptr(0), image.ptr(0) + image.cols, sheet.ptr(y) + x) &&
                  largestDifference(sheet(cv::Rect({x, y}, image.size())), image) == 0;
        }
      }
    }
    CHECK(found);
  }
}

}  // namespace cascade::test
