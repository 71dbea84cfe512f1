#include <opencv2/imgproc.hpp>

#include "features/base/opencv_view.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade::test {
namespace {

constexpr const char* extending =
    "train-cascade --positives positives.vec -numPos 1000 -numNeg 1000 --mine 6 -maxWeakCount 50 "
    "--stage-features 600 --stump-features 256 ";

/// Whether the first stages of `longer` are `base`, features and all.
bool startsWith(const FinishedModel& longer, FinishedModel base) {
  base.knowsTraining = false;
  return cascadeXml(firstStages(longer, base.stages.size())) ==
         cascadeXml(firstStages(base, base.stages.size()));
}

}  // namespace

TEST_CASE("Extending a model removes false alarms on new pictures and keeps the objects", "[long]") {
  const Scenes scenes;
  const ProcessResult result = scenes.run(
      std::string(extending) + "--extend model --hard-negatives bg -data out --validate truth.dat");
  CAPTURE(result.output, result.errors);
  REQUIRE(result.exitCode == 0);
  CHECK_CONTAINS(result.errors, "recall on held-out objects: ");
  CHECK_CONTAINS(result.errors, "false alarms in the hard negatives: ");
  CHECK(result.output.find("VALIDATION") < result.output.find("TRAINING 0-stage"));
  const cv::FileStorage stored((scenes / "out/cascade.xml").string(), cv::FileStorage::READ);
  CHECK(static_cast<int>(stored["cascade"]["stageParams"]["maxDepth"]) == 1);
  CHECK(startsWith(readModel(scenes / "out/cascade.xml"), readModel(scenes / "model/cascade.xml")));

  cv::RNG random(99);
  size_t alarms[2] = {};
  size_t found[2] = {};
  for (int i = 0; i < 24; ++i) {
    const cv::Mat clutter = drawClutter({240, 180}, random);
    Scene scene = drawScene(random);
    for (const int after : {0, 1}) {
      const auto model = scenes / (after != 0 ? "out/cascade.xml" : "model/cascade.xml");
      alarms[after] += detectWithOpenCv(model, asView(clutter)).size();
      for (const cv::Rect& face : scene.faces) {
        const cv::Mat around = resized(
            scene.image((face + cv::Size(8, 8) - cv::Point(4, 4)) & cv::Rect(0, 0, 640, 480)), {32, 32});
        found[after] += std::ranges::any_of(detectWithOpenCv(model, asView(around), 1),
                                            [](Rect box) { return box.width > 20; })
                            ? 1
                            : 0;
      }
    }
  }
  CAPTURE(alarms[0], alarms[1], found[0], found[1]);
  CHECK(alarms[0] > 50);
  CHECK(2 * alarms[1] < alarms[0]);
  CHECK(found[0] > 200);
  CHECK(found[1] + 16 >= found[0]);
}

TEST_CASE("A model of trees, tilted features and another window is extended, resumed and converted",
          "[long]") {
  const RecipeWorkspace workspace;
  writeTrainingSet(workspace / "larger", {{15, 15}, 300, {{200, 200}}});
  REQUIRE(runIn(workspace / "larger",
                "train-cascade -vec positives.vec -bg bg.txt -data . -w 15 -h 15 -numPos 250 -numNeg 300 "
                "-numStages 3 -mode ALL -maxDepth 2 -baseFormatSave")
              .exitCode == 0);
  const std::string flags = "--extend larger/cascade.xml --max-recall-loss 0.2 -numStages ";
  const std::string expected = workspace.cooked("whole", flags + "2");
  const FinishedModel model = readModel(workspace / "whole/cascade.xml");
  CHECK(model.stages.size() == readModel(workspace / "larger/cascade.xml").stages.size() + 2);
  CHECK(startsWith(model, readModel(workspace / "larger/cascade.xml")));
  CHECK_NOTHROW(OpenCvDetector(workspace / "whole/cascade.xml"));
  workspace.cooked("parts", flags + "1");
  CHECK(workspace.cooked("parts", flags + "2") == expected);
  CHECK(!workspace.files("parts").contains("cascade-previous.xml"));
  runIn(workspace.path(), "convert-cascade parts converted.xml");
  CHECK(readFile(workspace / "converted.xml") == expected);

  CHECK_CONTAINS(workspace.cook("parts", "").errors, "parts was started with --extend");
  CHECK_CONTAINS(workspace.cook("parts", "--extend whole").errors, "with --extend of another model");
  CHECK_CONTAINS(workspace.cook("new", flags + "1 -w 12").errors, "has -w 15, and the added stages must too");
  CHECK_CONTAINS(workspace.cook("new", flags + "1 --portable").errors, "not portable");
  FinishedModel blind = model;
  blind.stages[0].threshold = 1000;
  put(workspace / "blind.xml", cascadeXml(blind));
  const ProcessResult refused = workspace.cook("new", "--extend blind.xml");
  CHECK(refused.exitCode == 1);
  CHECK_CONTAINS(refused.errors, "blind.xml finds only 0 of 96 positives");
}

}  // namespace cascade::test
