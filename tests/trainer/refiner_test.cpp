// The parts of a whole detector between its cascade and its network.

#include "features/base/opencv_objdetect.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/formats/read_dataset.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/labelled_scenes.hpp"
#include "tests/support/random_detector.hpp"
#include "tests/support/runs.hpp"
#include "trainer/refiner/calibration.hpp"
#include "trainer/refiner/crop_pyramid.hpp"
#include "trainer/refiner/false_alarms.hpp"
#include "trainer/refiner/scored_boxes.hpp"
#include "trainer/training/whole/scene_loading.hpp"

namespace cascade::test {
namespace {

TEST_CASE("Suppression keeps the boxes that brute force keeps, however many are taken at a time") {
  cv::RNG random(GENERATE(range(1, 13)));
  const double extent = random.uniform(0, 2) == 0 ? 300 : 5000;
  const double mostOverlap = random.uniform(0, 8) / 10.0;
  std::vector<ScoredBox> boxes(600);
  for (ScoredBox& each : boxes) {
    const double side = random.uniform(0, 40) == 0 ? extent / 2 : 60;
    each = {{random.uniform(-50., extent), random.uniform(-50., extent), random.uniform(1., side),
             random.uniform(1., side)},
            1.0 * random.uniform(0, 50)};
  }
  std::vector<ScoredBox> ranked = boxes;
  std::ranges::stable_sort(ranked, std::greater(), &ScoredBox::score);
  std::vector<cv::Rect2d> expected;
  for (const ScoredBox& each : ranked) {
    const auto hides = [&](cv::Rect2d kept) { return 1 - cv::jaccardDistance(kept, each.box) > mostOverlap; };
    if (std::ranges::none_of(expected, hides)) expected.push_back(each.box);
  }
  CHECK(std::ranges::equal(suppressed(boxes, mostOverlap), expected, {}, &ScoredBox::box));

  Suppression inSteps(ranked, mostOverlap);
  std::vector<ScoredBox> taken;
  for (size_t i = 0; i < boxes.size(); ++i)
    std::ranges::copy(inSteps.take(random.uniform(1, 9)), std::back_inserter(taken));
  CHECK(std::ranges::equal(taken, expected, {}, &ScoredBox::box));
}

TEST_CASE("Ranked windows are those of OpenCV, in the order of the sums that it reports") {
  cv::RNG random(GENERATE(range(1, 5)));
  const WholeDetector model = randomDetector(1, {"one"}, random);
  const ScratchFolder folder;
  modelWith(model).save(folder.path());
  const cv::Mat picture = drawClutter({173, 131}, random);
  std::vector<cv::Rect> windows;
  std::vector<int> stages;
  std::vector<double> sums;
  cv::CascadeClassifier((folder / "proposals.xml").string())
      .detectMultiScale(picture, windows, stages, sums, 1.3, 0, 0, {}, {}, true);
  using Key = std::array<double, 5>;
  const auto keyOf = [](double score, cv::Rect2d box) {
    return Key{score, box.x, box.y, box.width, box.height};
  };
  std::multiset<Key> expected;
  for (size_t i = 0; i < windows.size(); ++i)
    expected.insert(keyOf(sums[i], scaledAboutCentre(windows[i], 1 / model.margin)));

  const RankedWindows ranked(model, *makeCpuDetector(FlatCascade(model.proposals)), asView(picture), {1.3});
  std::multiset<Key> found;
  std::vector<double> scores;
  for (size_t i = 0; i < ranked.size(); ++i)
    found.insert(keyOf(scores.emplace_back(ranked[i].score), ranked[i].box));
  CHECK(!found.empty());
  CHECK(found == expected);
  CHECK(std::ranges::is_sorted(scores, std::greater()));
}

TEST_CASE("Pictures that the refiner has no room for give it their objects, pixel for pixel") {
  LabelledScenes files;
  files.write("train.dat", 12, [](cv::RNG& random) {
    return Scene{drawClutter({320, 240}, random), {{random.uniform(0, 290), random.uniform(0, 210), 30, 24}}};
  });
  const ImageSet set = readDataset({{files / "train.dat"}}, Purpose::objects);
  const ImageStore pictures(set, {.window = {15, 12}, .keepsObjects = true});
  const WholeInputs inputs{{}, pictures};
  WholeDetector model = randomDetector(1, {"one"}, files.random);
  model.refiner.side = 40;
  const std::unique_ptr<NetworkEngine> engine = makeCpuNetworkEngine();
  PictureAtlas atlas(*engine);
  const auto objectsWithin = [&](size_t budget, int wholePictures) {
    const std::vector<TrainingScene> scenes =
        SceneLoading{inputs, ObjectClasses({}), model, makeCpuDetector, budget, Random(0, Draw::refiner)}
            .loadInto(atlas);
    CHECK(std::ranges::count(scenes, false, &TrainingScene::isCutOut) == wholePictures);
    std::multiset<uint64_t> hashes;
    for (const TrainingScene& scene : scenes) {
      const cv::Mat object =
          asMat({scene.levels[0].pixels, asSize(scene.size())})(scene.labels.objects.at(0)).clone();
      hashes.insert(hashBytes(std::as_bytes(std::span(object.data, object.total()))));
    }
    return hashes;
  };
  const std::multiset<uint64_t> all = objectsWithin(1 << 30, 12);
  CHECK(all.size() == 12);
  CHECK(objectsWithin(600'000, 4) == all);

  // Hard negatives that are among the other pictures come first, and once.
  files.write("empty.dat", 9, [](cv::RNG& random) { return Scene{drawClutter({320, 240}, random), {}}; });
  const ImageSet empty = readDataset({{files / "empty.dat"}}, Purpose::backgrounds);
  const ImageStore backgrounds(empty, {.window = {15, 12}, .keepsObjects = true});
  for (size_t i = 0; i < 3; ++i) {
    const ImageStore hard({"hard", {empty.entries[i]}}, {.window = {15, 12}, .keepsObjects = true});
    const auto scenesWithin = [&](size_t budget) {
      return SceneLoading{{{}, backgrounds, &hard}, ObjectClasses({}), model, makeCpuDetector, budget,
                          Random(0, Draw::refiner)}
          .loadInto(atlas);
    };
    CHECK(scenesWithin(1 << 30).size() == 9);
    const PlacedPicture first = scenesWithin(1).at(0).levels[0];
    CHECK(cv::norm(asMat({first.pixels, asSize(first.size)}), asMat(hard.load(0).view)) == 0);
  }

  // One that is larger than the whole budget leaves room for the objects.
  files.picture("large.pgm", {800, 600});
  const ImageStore large({"hard", {{"", files / "large.pgm"}}}, {.window = {15, 12}, .keepsObjects = true});
  const SceneLoading loading{{{}, pictures, &large}, ObjectClasses({}), model,
                             makeCpuDetector,        600'000,           Random(0, Draw::refiner)};
  CHECK(std::ranges::count(loading.loadInto(atlas), true, &TrainingScene::isCutOut) == 12);
}

TEST_CASE("Calibration finds the scale and the shifts that the outcomes were drawn with") {
  cv::RNG random(GENERATE(1, 2, 3));
  const double scale = random.uniform(0.5, 2.0);
  const std::vector<double> shifts{random.uniform(-5., 1.), random.uniform(-5., 1.)};
  std::vector<Judgement> judgements(4000);
  for (Judgement& each : judgements) {
    each.logits = {random.gaussian(3), random.gaussian(3)};
    const double first = std::exp(scale * each.logits[0] + shifts[0]);
    const double second = std::exp(scale * each.logits[1] + shifts[1]);
    const double draw = random.uniform(0., 1 + first + second);
    if (draw < first + second) each.truth = draw < first ? 0 : 1;
  }
  const Calibration found(judgements, 2);
  CHECK(found.scale == Approx(scale).epsilon(0.1));
  CHECK(found.shifts[0] == Approx(shifts[0]).margin(0.4));
  CHECK(found.shifts[1] == Approx(shifts[1]).margin(0.4));
}

TEST_CASE("Calibration leaves room for doubt where the few held-out boxes were all right") {
  const Calibration found(std::vector<Judgement>{{{4}, 0}, {{5}, 0}, {{-3}}}, 1);
  CHECK(probabilitiesOf(found.of({4}))[0] == Approx(0.9).margin(0.09));
  CHECK(probabilitiesOf(found.of({-3}))[0] < 0.1);
}

TEST_CASE("False alarms are drawn mostly from those that score highest, but none takes all the draws") {
  constexpr size_t count = 4000;
  std::vector<FalseAlarms::Scored> windows(count);
  for (size_t i = 0; i < count; ++i) windows[i] = {{i, {}}, -1.0 * static_cast<double>(i)};
  FalseAlarms alarms;
  alarms.add(windows);
  alarms.rescore(count, Random(1, Draw::refiner), [](std::span<const SceneBox> places) {
    std::vector<double> scores(places.size());
    std::ranges::transform(places, scores.begin(), [](const SceneBox& place) {
      return place.scene == 7 ? 1e9 : static_cast<double>(place.scene);
    });
    return scores;
  });
  Random random(2, Draw::refiner);
  std::vector<int> draws(count);
  for (int i = 0; i < 10'000; ++i) ++draws[alarms.draw(random).scene];
  CHECK(std::reduce(draws.end() - count / 10, draws.end()) > 4000);
  CHECK(draws[7] == Approx(35).margin(20));
}

}  // namespace
}  // namespace cascade::test
