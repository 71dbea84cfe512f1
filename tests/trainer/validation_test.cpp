#include "trainer/validation/validation.hpp"

#include "features/base/opencv_view.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"

namespace cascade::test {
namespace {

bool isNear(double value, double expected, double tolerance = 1e-9) {
  return std::abs(value - expected) <= tolerance;
}

/// Detections on about `share` of the objects, and others anywhere, with many equal scores.
std::vector<ImageResult> randomResults(size_t imageCount, double share, uint64_t seed) {
  cv::RNG places(1);
  cv::RNG random(seed);
  std::vector<ImageResult> images(imageCount);
  const auto anywhere = [](cv::RNG& source) {
    return Rect{source.uniform(0, 200), source.uniform(0, 200), 40, 40};
  };
  for (auto& [truth, detections] : images) {
    for (int i = places.uniform(0, 5); i > 0; --i) {
      const Rect box = truth.objects.emplace_back(anywhere(places));
      if (random.uniform(0., 1.) < share)
        detections.push_back(
            {{box.x + random.uniform(-6, 7), box.y + random.uniform(-6, 7), 40, 40}, random.uniform(2, 30)});
    }
    for (int i = random.uniform(0, 4); i > 0; --i)
      detections.push_back({anywhere(random), random.uniform(2, 12)});
    std::ranges::stable_sort(detections, std::greater(), &WindowGroup::windows);
  }
  return images;
}

struct PlainPoint {
  double recall = 0;
  double precision = 0;
  double falsePerImage = 0;
};

/// Matches afresh at one threshold.
PlainPoint plainPoint(const std::vector<ImageResult>& images, int leastWindows) {
  double objects = 0;
  double hits = 0;
  double boxes = 0;
  for (const auto& [truth, detections] : images) {
    std::vector<Rect> free = truth.objects;
    objects += static_cast<double>(free.size());
    for (const WindowGroup& found : detections) {
      if (found.windows < leastWindows) continue;
      ++boxes;
      const auto share = [&](Rect object) {
        const double both = (asCvRect(object) & asCvRect(found.box)).area();
        return both / (2 * 40 * 40 - both);
      };
      const auto best = std::ranges::max_element(free, {}, share);
      if (best == free.end() || share(*best) < 0.5) continue;
      free.erase(best);
      ++hits;
    }
  }
  return {hits / objects, boxes == 0 ? 1 : hits / boxes, (boxes - hits) / static_cast<double>(images.size())};
}

}  // namespace

TEST_CASE("The metrics equal their definitions, worked out threshold by threshold") {
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const std::vector<ImageResult> images = randomResults(17 * seed, 0.8, seed);
    const Curve curve = curveOf(images, 0.5);
    std::vector<PlainPoint> points;
    for (int least = 2; least <= 31; ++least) {
      const PlainPoint plain = points.emplace_back(plainPoint(images, least));
      const CurvePoint point = curve.atNeighbours(least - 1);
      REQUIRE((isNear(point.recall, plain.recall) && isNear(point.precision, plain.precision) &&
               isNear(point.falsePerImage, plain.falsePerImage)));
    }
    const auto objectCount = static_cast<double>(objectCountOf(images));
    double precisions = 0;
    for (int object = 1; object <= objectCount; ++object) {
      double best = 0;
      for (const PlainPoint& point : points)
        best = std::max(best, point.recall >= object / objectCount ? point.precision : 0);
      precisions += best;
    }
    CHECK(isNear(curve.averagePrecision(), precisions / objectCount));
    double product = 1;
    for (const double rate :
         {0.01, 0.0177828, 0.0316228, 0.0562341, 0.1, 0.177828, 0.316228, 0.562341, 1.0}) {
      double best = 0;
      for (const PlainPoint& point : points)
        best = std::max(best, point.falsePerImage <= rate ? point.recall : 0);
      product *= 1 - best;
    }
    CHECK(isNear(curve.logAverageMissRate(), std::pow(product, 1 / 9.0)));
  }
}

TEST_CASE("A second box on an object is wrong, and one in a crowd does not count") {
  const Truth truth{{{0, 0, 20, 20}}, {{100, 0, 200, 50}}};
  const std::vector<WindowGroup> found{
      {{1, 1, 20, 20}}, {{0, 0, 20, 20}}, {{120, 10, 20, 20}}, {{85, 10, 20, 20}}};
  CHECK(matchDetections(found, truth, 0.5) == std::vector{0, matchesNothing, matchesIgnored, matchesNothing});
}

TEST_CASE("With several classes, each scores as it does alone, and the average precision is their mean") {
  const std::array alone{randomResults(30, 0.9, 1), randomResults(30, 0.4, 2)};
  std::vector<ImageResult> both(30);
  for (size_t i = 0; i < both.size(); ++i) {
    for (const int label : {0, 2}) {
      for (const Rect box : alone[label / 2][i].truth.objects) {
        both[i].truth.objects.push_back(box);
        both[i].truth.classes.push_back(label);
      }
      for (const WindowGroup& found : alone[label / 2][i].detections)
        both[i].detections.emplace_back(found).label = label;
    }
  }
  // A class without objects adds false positives, and has no part in the mean.
  both[0].detections.push_back({.box = {0, 0, 40, 40}, .windows = 99, .label = 1});
  const Curve curve = curveOf(both, 0.5);
  const std::array curves{curveOf(alone[0], 0.5), curveOf(alone[1], 0.5)};
  CHECK(curve.ofClass(2).averagePrecision() == curves[1].averagePrecision());
  CHECK(isNear(curve.averagePrecision(), (curves[0].averagePrecision() + curves[1].averagePrecision()) / 2));
  CHECK(curve.atNeighbours(3).falsePositives ==
        curves[0].atNeighbours(3).falsePositives + curves[1].atNeighbours(3).falsePositives + 1);
  CHECK(isNear(resampledPrecisions(both, 0.5)[7],
               (resampledPrecisions(alone[0], 0.5)[7] + resampledPrecisions(alone[1], 0.5)[7]) / 2));
}

TEST_CASE("The mean recall of a detector with scores is over all its thresholds") {
  std::vector<ImageResult> images(100, {{{{0, 0, 20, 20}}, {}}, {}});
  // Every second image has a false positive, which scores a little less than the hit there.
  for (int i = 0; i < 100; ++i) {
    images[i].detections.push_back({.box = {0, 0, 20, 20}, .ownScore = 1 - i / 1000.0});
    if (i % 2 == 1) images[i].detections.push_back({.box = {50, 0, 20, 20}, .ownScore = 0.9995 - i / 1000.0});
  }
  CHECK(isNear(curveOf(images, 0.5, TunedBy::score).meanRecall(), (0.08 + 0.22 + 0.62 + 1) / 4));
}

TEST_CASE("A model that finds nothing has figures too") {
  const Curve curve({}, 5, 3);
  CHECK((curve.averagePrecision() == 0 && curve.logAverageMissRate() == 1 && curve.meanRecall() == 0));
}

TEST_CASE("The bootstrap tells a better model, and seldom mistakes an equal one") {
  const auto resampled = [](double share, uint64_t seed) {
    return resampledPrecisions(randomResults(80, share, seed), 0.5);
  };
  CHECK(differenceInterval(resampled(0.9, 1), resampled(0.6, 2)).low > 0);
  int mistakes = 0;
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    const Interval interval = differenceInterval(resampled(0.7, 7919 * seed), resampled(0.7, 104729 * seed));
    CHECK(interval.high - interval.low < 0.35);
    mistakes += interval.low > 0 || interval.high < 0 ? 1 : 0;
  }
  CHECK(mistakes <= 8);
}

TEST_CASE("Boxes that are framed otherwise are told from boxes that are merely rough") {
  std::vector<ImageResult> images = randomResults(60, 0.9, 1);
  CHECK(!findFraming(images, {}, 0.5));
  for (ImageResult& image : images) {
    for (Rect& box : image.truth.objects) box = {box.x - 8, box.y - 24, 56, 72};
  }
  const Framing framing = findFraming(images, {}, 0.5).value_or(Framing());
  CHECK((isNear(framing.widthRatio, 1.4) && isNear(framing.heightRatio, 1.8)));
  CHECK((isNear(framing.shiftX, 0, 0.06) && isNear(framing.shiftY, -0.2, 0.06)));
  CHECK(curveOf(images, 0.5).atNeighbours(3).recall == 0);
  CHECK(framing.recallAfter > 0.7);
}

TEST_CASE("An object's deepest window is the one that a look at all windows gives") {
  cv::RNG random(3);
  const DetectionPlan plan = detectionPlan({150, 110}, {12, 18}, {});
  std::vector<Depth> depths(plan.windowCount);
  for (Depth& depth : depths) depth = static_cast<Depth>(random.uniform(-2, 7));
  for (int round = 0; round < 60; ++round) {
    const Rect object{random.uniform(0, 90), random.uniform(0, 50), random.uniform(5, 60),
                      random.uniform(5, 60)};
    const double least = random.uniform(0.1, 0.8);
    ObjectWindows expected;
    auto depth = depths.begin();
    for (const DetectionLevel& level : plan.levels) {
      for (int i = 0; i < level.grid.x.count * level.grid.y.count; ++i, ++depth) {
        if (overlap(level.boxAt(i % level.grid.x.count, i / level.grid.x.count), object) >= least)
          expected = {std::max(expected.deepest, *depth), expected.passing + (*depth == 6 ? 1 : 0)};
      }
    }
    const ObjectWindows found = DepthMap(plan, depths, 6).windowsOn(object, least);
    REQUIRE((found.deepest == expected.deepest && found.passing == expected.passing));
  }
}

}  // namespace cascade::test
