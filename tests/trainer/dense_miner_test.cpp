#include "trainer/mining/dense_miner.hpp"

#include <set>

#include "apps/demo/drawn_faces.hpp"
#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade::test {
namespace {

using Pixels = std::vector<uint8_t>;

std::multiset<Pixels> contentsOf(const WindowSet& windows, size_t count = SIZE_MAX) {
  std::multiset<Pixels> contents;
  for (size_t i = 0; i < std::min(count, windows.size()); ++i)
    contents.emplace(windows[i], windows[i] + windows.window().area());
  return contents;
}

/// Six backgrounds, each a sheet of its own, and a random cascade.
struct MiningGround {
  explicit MiningGround(const FeatureParams& features)
      : backgrounds(std::vector(6, Size{270, 70}), random),
        store(backgrounds.list, {features.window}),
        sheets(features.window, {}),
        cascade{{features, {}}, {}} {
    for (size_t i = 0; i < 6; ++i) sheets.add(store, {i}, 1, Random(0, Draw::sheets));
  }

  FlatCascade grow() {
    cascade.stages.push_back(randomStage(FeaturePool(cascade.params.features), 1, random));
    return FlatCascade(finishedModel(cascade));
  }

  OpenCvDetector openCv() const {
    put(backgrounds.folder / "model.xml", cascadeXml(finishedModel(cascade)));
    return OpenCvDetector(backgrounds.folder / "model.xml");
  }

  /// The pixels that OpenCV's own detector saw in each window that it reports.
  std::multiset<Pixels> acceptedIn(size_t image) const {
    const cv::Mat& source = backgrounds.images[image];
    const Size window = cascade.params.features.window;
    OpenCvDetector detector = openCv();
    const std::vector<WindowGroup> found = detector.detect(source, 0);
    std::multiset<Pixels> windows;
    for (const DetectionLevel& level : detectionPlan(asView(source).size, window, {}).levels) {
      const cv::Mat pixels = resized(source, level.size);
      for (int i = 0; std::cmp_less(i, level.grid.windowCount()); ++i) {
        const cv::Point place(i % level.grid.x.count, i / level.grid.x.count);
        const Rect box = asRect(asCvRect(level.boxAt(place.x, place.y)) & cv::Rect({}, source.size()));
        if (std::ranges::count(found, box, &WindowGroup::box) == 0) continue;
        const cv::Mat cut =
            pixels(cv::Rect(place * level.grid.x.step, cv::Size(window.width, window.height))).clone();
        windows.emplace(cut.data, cut.data + cut.total());
      }
    }
    return windows;
  }

  cv::RNG random{11};
  Backgrounds backgrounds;
  ImageStore store;
  Sheets sheets;
  Cascade cascade;
  CascadeEngines engines = makeCpuEngines();
};

}  // namespace

TEST_CASE("Windows that are cut out are judged as OpenCV judges them") {
  for (const FeatureParams& features : featureKinds({14, 11})) {
    MiningGround ground(features);
    ground.grow();
    const FlatCascade cascade = ground.grow();
    const WindowSet windows = facesThenClutter(features.window, 101, ground.random);
    OpenCvDetector detector = ground.openCv();
    std::vector<uint8_t> expected;
    expected.reserve(windows.size());
    for (size_t i = 0; i < windows.size(); ++i)
      expected.push_back(detector.detect(asMat({windows[i], features.window}), 0).size());
    CHECK(std::ranges::count(expected, 1) > 0);
    forEachInstructionSet([&] { CHECK(WindowJudge(cascade).verdicts(windows) == expected); });
  }
}

TEST_CASE(
    "Dense mining finds the windows that OpenCV's detector accepts, in all images, the hard ones first") {
  for (const FeatureParams& features : featureKinds({14, 11})) {
    MiningGround ground(features);
    DenseMiner miner(ground.sheets, 0, ground.engines.makeDetector, 0);
    FlatCascade cascade = ground.grow();
    while (miner.mine(cascade, 100).acceptanceRatio > 0.004) cascade = ground.grow();

    std::multiset<Pixels> expected;
    const std::multiset<Pixels> some = contentsOf(miner.mine(cascade, 60).windows);
    for (size_t image = 0; image < 6; ++image) {
      std::multiset<Pixels> ofImage = ground.acceptedIn(image);
      const auto isOfImage = [&](const Pixels& window) { return ofImage.contains(window); };
      if (!ofImage.empty()) CHECK(std::ranges::any_of(some, isOfImage));
      if (image == 0) {
        const DenseNegatives mined =
            DenseMiner(ground.sheets, 1, ground.engines.makeDetector, 0).mine(cascade, 60);
        CHECK(mined.hardCount == std::min<size_t>(30, ofImage.size()));
        CHECK(std::ranges::all_of(contentsOf(mined.windows, mined.hardCount), isOfImage));
      }
      expected.merge(ofImage);
    }
    REQUIRE(expected.size() > 60);
    const DenseNegatives all = miner.mine(cascade, 100'000);
    CHECK(all.windows.size() == expected.size());
    CHECK((contentsOf(all.windows) == expected));
    CHECK(all.acceptanceRatio ==
          static_cast<double>(expected.size()) / static_cast<double>(ground.sheets.windowsBefore(6)));
  }
}

TEST_CASE("What dense mining keeps from earlier stages does not change its result") {
  MiningGround ground({FeatureType::lbp, {12, 12}});
  DenseMiner miner(ground.sheets, 2, ground.engines.makeDetector, 5);
  for (size_t found = 1; found > 0;) {
    const FlatCascade cascade = ground.grow();
    const DenseNegatives kept = miner.mine(cascade, 24);
    const DenseNegatives fresh =
        DenseMiner(ground.sheets, 2, ground.engines.makeDetector, 5).mine(cascade, 24);
    CHECK(std::ranges::equal(kept.windows.pixels(), fresh.windows.pixels()));
    CHECK(kept.acceptanceRatio == fresh.acceptanceRatio);
    found = kept.windows.size();
  }
  CHECK(ground.cascade.stages.size() > 6);
}

}  // namespace cascade::test
