// The held-out check, and the decisions that rest on it.

#include <set>

#include "tests/support/opencv_detector.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/training/folder/assessment_text.hpp"
#include "trainer/training/options/field_tables.hpp"
#include "trainer/training/recipe/diagnosis.hpp"
#include "trainer/training/recipe/length_judge.hpp"

namespace cascade::test {
namespace {

/// A trained model, and the labelled scenes to check it on.
struct CheckedScenes : Scenes {
  HeldOutSet check() const { return {store, {0, 1, 2, 3}, 0.5}; }

  FinishedModel trained = readModel(*this / "model/cascade.xml");
  ImageStore store{readDataset({{*this / "truth.dat"}}, Purpose::objects),
                   {.window = {12, 12}, .keepsObjects = true}};
  CascadeEngines engines = makeCpuEngines();
};

std::multiset<std::array<int, 4>> cornersOf(const std::vector<WindowGroup>& detections) {
  std::multiset<std::array<int, 4>> corners;
  for (const WindowGroup& found : detections)
    corners.insert({found.box.x, found.box.y, found.box.width, found.box.height});
  return corners;
}

/// Fifty pictures with an object of 40×40 each, and what `detect` makes of each by its number.
Assessment diagnosed(const std::function<std::vector<WindowGroup>(int)>& detect,
                     StopReason reason = StopReason::noGain) {
  const std::vector<ObjectPatch> objects(250, {{}, {}, 0, {40, 40}, {320, 240}});
  HeldOutResults results{{}, 50, 0.5};
  for (int i = 0; i < 50; ++i) {
    results.images.push_back({{{{100, 100, 40, 40}}, {}}, detect(i)});
    std::ranges::stable_sort(results.images.back().detections, std::greater(), &WindowGroup::windows);
  }
  return diagnose({objects, {20, 20}, true, reason, results, 50, true});
}

WindowGroup onObject(int windows) { return {{101, 99, 40, 40}, windows}; }
WindowGroup falseAlarm(int windows) { return {{10, 10, 40, 40}, windows}; }

}  // namespace

TEST_CASE("The held-out check gives OpenCV's boxes, whether it scans a picture or follows its windows",
          "[long]") {
  const CheckedScenes scenes;
  HeldOutSet check = scenes.check();
  CHECK(check.objectCount() == 48);
  REQUIRE(scenes.trained.stages.size() >= 7);
  for (size_t length = 6; length <= scenes.trained.stages.size(); ++length) {
    const FinishedModel first = firstStages(scenes.trained, length);
    put(scenes / "first.xml", cascadeXml(first));
    OpenCvDetector openCv(scenes / "first.xml");
    const HeldOutResults followed = check.measureFurther(FlatCascade(first), scenes.engines);
    const HeldOutResults scanned = check.measure(FlatCascade(first), {}, scenes.engines);
    for (size_t i = 0; i < 4; ++i) {
      CHECK(cornersOf(followed.images[i].detections) == cornersOf(openCv.detect(scenes.images[i], 1)));
      CHECK(cornersOf(scanned.images[i].detections) == cornersOf(followed.images[i].detections));
    }
  }
}

TEST_CASE("A stage that loses held-out objects is not approved, however the stages before it came",
          "[long]") {
  const CheckedScenes scenes;
  const WindowSet noNegatives({12, 12});
  HeldOutSet followed = scenes.check();
  LengthJudge judge(followed, noNegatives, scenes.engines);
  FinishedModel model = scenes.trained;
  judge.approves(firstStages(model, model.stages.size() - 1));
  // A copy of the last stage changes nothing, and one that nothing passes loses all.
  model.stages.push_back(model.stages.back());
  CHECK(judge.approves(model));
  REQUIRE(judge.figuresAt(model.stages.size()).value_or(HeldOutFigures()).recall > 0.3);
  model.stages.push_back(model.stages.back());
  model.stages.back().threshold = 1000;
  CHECK(!judge.approves(model));
  HeldOutSet resumed = scenes.check();
  CHECK(!LengthJudge(resumed, noNegatives, scenes.engines).approves(model));
}

TEST_CASE("A score that swings in a few pictures does not end training while the objects are kept",
          "[long]") {
  const CheckedScenes scenes;
  const WindowSet noNegatives({12, 12});
  for (size_t picture = 0; picture < 4; ++picture) {
    HeldOutSet check(scenes.store, {picture}, 0.5);
    LengthJudge judge(check, noNegatives, scenes.engines);
    for (size_t length = 1; length <= scenes.trained.stages.size(); ++length)
      CHECK(judge.approves(firstStages(scenes.trained, length)));
  }
}

TEST_CASE("The settings to use part the objects from the false alarms, and cover the objects' sizes") {
  const Assessment assessment = diagnosed(
      [](int i) { return i < 45 ? std::vector{onObject(10), falseAlarm(6)} : std::vector<WindowGroup>(); });
  CHECK(assessment.minNeighbors == 7);  // 6 to 9 do
  CHECK(assessment.flaw.empty());
  CHECK_CONTAINS(withFlags(assessmentText(assessment)),
                 "precision 1.00 and recall 0.90 on 50 objects in 50 pictures");
  CHECK_CONTAINS(withFlags(assessmentText(assessment)),
                 "--min-neighbors 7 --min-size 31x31 --max-size 52x52");
}

TEST_CASE("The advice names the cause of the largest loss") {
  using Found = std::vector<WindowGroup>;
  const auto remedyFor = [](const std::function<Found(int)>& detect, StopReason reason = StopReason::noGain) {
    return diagnosed(detect, reason).advice.at(0).remedy;
  };
  CHECK(remedyFor([](int i) { return i % 2 == 0 ? Found{onObject(9)} : Found(); }) == Remedy::moreObjects);
  CHECK(remedyFor([](int i) {
          return Found{i % 2 == 0 ? onObject(9) : WindowGroup{{118, 100, 40, 40}, 9}};
        }) == Remedy::unevenBoxes);
  CHECK(remedyFor([](int i) {
          return i % 3 == 0 ? Found{onObject(9), falseAlarm(12)} : Found{onObject(9)};
        }) == Remedy::missingLabels);
  const auto weakAlarms = [](int i) { return Found{onObject(i < 30 ? 20 : 3), falseAlarm(5)}; };
  CHECK(remedyFor(weakAlarms) == Remedy::moreBackgrounds);
  CHECK(remedyFor(weakAlarms, StopReason::budgetSpent) == Remedy::largerBudget);
}

TEST_CASE("A model that finds almost nothing, or fires everywhere, has a flaw") {
  using Found = std::vector<WindowGroup>;
  CHECK_CONTAINS(diagnosed([](int i) { return i < 2 ? Found{onObject(9)} : Found(); }).flaw,
                 "finds almost nothing: at most 4%");
  CHECK_CONTAINS(diagnosed([](int) { return Found(); }).flaw, "finds almost nothing");
  const auto everywhere = [](int) {
    Found found(30, falseAlarm(9));
    found.push_back(onObject(9));
    return found;
  };
  CHECK_CONTAINS(diagnosed(everywhere).flaw, "fires everywhere: at minNeighbors 3 it gives 30 false alarms");
  CHECK(diagnosed([](int i) { return i < 10 ? Found{onObject(9)} : Found(); }).flaw.empty());

  const std::vector<ObjectPatch> few(3, {{}, {}, 0, {40, 40}, {40, 40}});
  CHECK_CONTAINS(diagnose({.objects = few, .window = {20, 20}, .passingShare = 0.01}).flaw,
                 "passes 1 in 100");
  const Assessment pinned =
      diagnose({.objects = few, .window = {20, 20}, .passingShare = 0.01, .hitRateIsFixed = true});
  CHECK(pinned.advice.at(0).remedy == Remedy::lowerHitRate);
  const Assessment unmeasured = diagnose({.objects = few, .window = {20, 20}, .passingShare = 1e-5});
  CHECK(unmeasured.flaw.empty());
  CHECK_CONTAINS(assessmentText(unmeasured), "too few objects were held out");
}

}  // namespace cascade::test
