// Folders that users have stored must open in every later release. These texts must never be edited.

#include <opencv2/imgproc.hpp>
#include <regex>

#include "features/base/files.hpp"
#include "samples/windows/image_store.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/labelled_scenes.hpp"
#include "tests/support/recipes.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade::test {
namespace {

using Files = std::map<std::string, std::string>;

Files formatVersion1() {
  return {
      {"params.xml", R"(<?xml version="1.0"?>
<opencv_storage>
<params>
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>12</height>
  <width>12</width>
  <stageParams>
    <boostType>GAB</boostType>
    <minHitRate>9.9500000476837158e-01</minHitRate>
    <maxFalseAlarm>5.0000000000000000e-01</maxFalseAlarm>
    <weightTrimRate>9.4999999999999996e-01</weightTrimRate>
    <maxDepth>1</maxDepth>
    <maxWeakCount>2</maxWeakCount></stageParams>
  <featureParams>
    <maxCatCount>0</maxCatCount>
    <featSize>1</featSize>
    <mode>CORE</mode></featureParams></params>
</opencv_storage>
)"},
      {"stage0.xml", R"(<?xml version="1.0"?>
<opencv_storage>
<stage0>
  <maxWeakCount>2</maxWeakCount>
  <stageThreshold>-2.4456915259361267e-01</stageThreshold>
  <weakClassifiers>
    <_>
      <internalNodes>
        0 -1 6706 -2.6772635057568550e-02</internalNodes>
      <leafValues>
        8.1987577676773071e-01 -9.2134833335876465e-01</leafValues></_>
    <_>
      <internalNodes>
        0 -1 10480 5.3683385252952576e-02</internalNodes>
      <leafValues>
        -9.9170053005218506e-01 6.7677915096282959e-01</leafValues></_></weakClassifiers></stage0>
</opencv_storage>
)"},
      {"checkpoint0.xml", R"(<?xml version="1.0"?>
<opencv_storage>
<checkpoint>
  <formatVersion>1</formatVersion>
  <stream>
    <visit>"0"</visit>
    <window>"200"</window>
    <acceptanceRatio>1.</acceptanceRatio></stream>
  <leafValues>
    8.1987577639751552e-01 -9.2134831460674160e-01
    -9.9170050298896872e-01 6.7677916073626487e-01</leafValues>
  <threeBandWeight>2</threeBandWeight>
  <options>
    <numPos>300</numPos>
    <numNeg>200</numNeg>
    <numStages>1</numStages>
    <acceptanceRatioBreakValue>-1.</acceptanceRatioBreakValue>
    <seed>"0"</seed></options>
  <positives>
    <count>"400"</count>
    <hash>a22b71d67b24adc5</hash></positives>
  <backgrounds>
    <count>"200"</count>
    <hash>abf6c0ddd3db11a9</hash></backgrounds></checkpoint>
</opencv_storage>
)"},
  };
}

Files recipeFormatVersion1() {
  Files files = formatVersion1();
  std::string& params = files["params.xml"];
  params.insert(params.find("</maxWeakCount>"), "0");  // room for a stage that is of use
  files["recipe.xml"] = R"(<?xml version="1.0"?>
<opencv_storage>
<recipe>
  <formatVersion>1</formatVersion>
  <name>fast</name>
  <threeBandWeight>3</threeBandWeight>
  <extendsModel>1</extendsModel>
  <options>
    <_>
      <flag>"--shift 0.6"</flag></_>
    <_>
      <flag>"--no-mirror"</flag></_></options></recipe>
</opencv_storage>
)";
  files["recipe-base.xml"] = R"(<?xml version="1.0"?>
<opencv_storage>
<cascade>
  <stageType>BOOST</stageType>
  <featureType>HAAR</featureType>
  <height>12</height>
  <width>12</width>
  <stageParams>
    <maxWeakCount>1</maxWeakCount></stageParams>
  <featureParams>
    <maxCatCount>0</maxCatCount>
    <featSize>1</featSize></featureParams>
  <stageNum>1</stageNum>
  <stages>
    <_>
      <maxWeakCount>1</maxWeakCount>
      <stageThreshold>0.</stageThreshold>
      <weakClassifiers>
        <_>
          <internalNodes>
            0 -1 0 5.0000000000000000e-01</internalNodes>
          <leafValues>
            1. -1.</leafValues></_></weakClassifiers></_></stages>
  <features>
    <_>
      <rects>
        <_>
          0 0 3 2 -1.</_>
        <_>
          5 7 2 3 1.</_></rects>
      <tilted>0</tilted></_></features></cascade>
</opencv_storage>
)";
  return files;
}

void store(const Files& files, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const auto& [name, text] : files) writeFileAtomically(folder / name, text);
}

/// What loading says once `from` is replaced by `to` in one file.
std::string errorAfter(const std::string& name, const std::string& from, const std::string& to) {
  const ScratchFolder folder;
  Files files = name == "recipe.xml" ? recipeFormatVersion1() : formatVersion1();
  std::string& text = files[name];
  text.replace(text.find(from), from.size(), to);
  store(files, folder.path());
  return errorOf([&] { TrainingFolder(folder.path()).load(1); });
}

}  // namespace

TEST_CASE("A folder of format version 1 opens whole, and trains on") {
  const Workspace workspace;
  store(formatVersion1(), workspace / "out");
  const SavedRun saved = TrainingFolder(workspace / "out").load(20).value_or(SavedRun());
  const Checkpoint expected{
      {0, 200},
      1,
      {8.1987577639751552e-01, -9.2134831460674160e-01, -9.9170050298896872e-01, 6.7677916073626487e-01},
      2,
      300,
      200,
      1,
      -1,
      0,
      {400, 0xa22b71d67b24adc5},
      {200, 0xabf6c0ddd3db11a9}};
  CHECK((saved.checkpoint == expected));
  REQUIRE(saved.cascade.stages.size() == 1);
  CHECK(leavesOf(saved.cascade.stages[0]) == expected.leaves);
  CHECK(saved.cascade.params.features.mode == HaarMode::core);
  CHECK_CONTAINS(workspace.model("out", "-numStages 9 -acceptanceRatioBreakValue 0.05"), "<!-- stage 1 -->");
}

TEST_CASE("A recipe's folder of format version 1 opens whole, and trains on") {
  const RecipeWorkspace workspace;
  store(recipeFormatVersion1(), workspace / "out");
  const SavedRun saved = TrainingFolder(workspace / "out").load(20).value_or(SavedRun());
  const RecipeRecord recipe = saved.recipe.value_or(RecipeRecord());
  CHECK(recipe.name == Recipe::fast);
  CHECK(recipe.flags == std::vector<std::string>{"--shift 0.6", "--no-mirror"});
  CHECK(saved.cascade.params.features.threeBandWeight == 3);
  const FinishedModel model = finishedModel(saved.cascade);
  REQUIRE(model.stages.size() == 2);
  CHECK(model.features[0].haar.boxes[1] == Rect{5, 7, 2, 3});
  store({{"base.xml", recipeFormatVersion1()["recipe-base.xml"]}}, workspace.path());
  CHECK_CONTAINS(
      workspace.cook("out", "--recipe fast --extend base.xml --max-recall-loss 1 -numStages 2").errors,
      "has 2 stages after the 1 of");
}

TEST_CASE("A folder of several classes keeps the size of pictures that it was trained on") {
  LabelledScenes files;
  std::string table = "filename,class,xmin,ymin,xmax,ymax\n";
  for (int i = 0; i < 15; ++i) {
    cv::Mat image = drawClutter({800, 100}, files.random);
    for (int k = 0; k < 8; ++k) {
      // Too few to count among all objects, and enough to count as a class.
      const bool isSmall = i < 5 && k == 0;
      const int side = isSmall ? 24 : 72;
      cv::circle(image, {100 * k + side / 2, side / 2}, side / 3, 255, side / 6);
      table += fmt::format("{}.pgm,{},{},0,{},{}\n", i, isSmall ? "a" : "b", 100 * k, 100 * k + side, side);
    }
    put(files / fmt::format("{}.pgm", i), image);
  }
  const auto modelIn = [&](const std::string& folder, int stages, const char* classes) {
    const ProcessResult result =
        runIn(files.path(), fmt::format("train-cascade --positives boxes.csv -data {} -numStages {} {} -w 12 "
                                        "-h 12 {} --hold-out 0  --no-refiner",
                                        folder, stages, classes, RecipeWorkspace::cutDown));
    CAPTURE(folder, stages, result.errors);
    REQUIRE(result.exitCode == 0);
    CHECK(result.errors.find("changed since") == std::string::npos);
    return readFile(files / folder / "cascade.xml");
  };
  // Earlier releases shrank the pictures as if all objects had one label.
  files.text("boxes.csv", std::regex_replace(table, std::regex(",a,"), ",b,"));
  const std::string finished = modelIn("earlier", 1, "");
  const std::string longer = modelIn("uninterrupted", 2, "");
  files.text("boxes.csv", table);
  constexpr const char* both = "--class a --class b";
  CHECK(modelIn("earlier", 1, both) == finished);
  CHECK(modelIn("earlier", 2, both) == longer);
  const std::string present = modelIn("present", 1, both);
  CHECK(present != finished);
  CHECK(modelIn("present", 1, both) == present);
}

TEST_CASE("Fingerprints stay those that stored checkpoints hold") {
  CHECK(hashBytes({}) == 0x2d06800538d394c2);  // XXH3's published value
  const ScratchFolder folder;
  writeFileAtomically(folder / "a.pgm", "P5 4 3 255\nabcdefghijkl");
  const ImageStore images({"", {{"", folder / "a.pgm"}}}, {{3, 3}});
  const uint64_t ofImage = hashBytes(std::as_bytes(std::span("abcdefghijkl", 12)), 4);
  CHECK((images.fingerprint() == Fingerprint{1, hashBytes(std::as_bytes(std::span(&ofImage, 1)))}));
}

TEST_CASE("A damaged folder is refused with the file and the cause") {
  CHECK(errorAfter("params.xml", "<?xml version=\"1.0\"?>\n", "\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n")
            .empty());
  CHECK_CONTAINS(errorAfter("params.xml", "HAAR", "HOG"),
                 "params.xml, line 5: OpenCV 3 and later cannot load");
  CHECK_CONTAINS(errorAfter("params.xml", "<width>12", "<width>0"), "params.xml, line 3: -w is 0");
  CHECK_CONTAINS(errorAfter("params.xml", "<height>12</height>", ""),
                 "params.xml, line 3: <height> is missing");
  CHECK_CONTAINS(errorAfter("params.xml", "</opencv_storage>", ""), "the file is cut short");
  CHECK_CONTAINS(errorAfter("stage0.xml", "</stageThreshold>", "</x>"), "stage0.xml, line 5: not valid XML");
  CHECK_CONTAINS(errorAfter("stage0.xml", "e-02", "x"), "in internalNodes is not a number");
  CHECK_CONTAINS(errorAfter("stage0.xml", "0 -1 ", "0 -1 99"), "stage0.xml, line 8: feature 99");
  CHECK_CONTAINS(errorAfter("stage0.xml", "0 -1 ", "1 -1 "), "stage0.xml, line 8: child 1");
  CHECK_CONTAINS(errorAfter("stage0.xml", "0 -1 ", "0 "), "is not a HAAR tree");
  CHECK_CONTAINS(errorAfter("checkpoint0.xml", "<formatVersion>1", "<formatVersion>2"), "format version 2");
  CHECK_CONTAINS(errorAfter("recipe.xml", "<formatVersion>1", "<formatVersion>2"), "format version 2");
  CHECK_CONTAINS(errorAfter("recipe.xml", "fast", "slow"), "recipe.xml, line 3: <name> cannot be slow");
}

TEST_CASE("A checkpoint that does not belong to its stage is ignored") {
  const ScratchFolder folder;
  Files files = formatVersion1();
  std::string& stage = files["stage0.xml"];
  stage.replace(stage.find("e-01", stage.find("<leafValues>")), 4, "e-02");
  store(files, folder.path());
  const SavedRun saved = TrainingFolder(folder.path()).load(1).value_or(SavedRun());
  CHECK(saved.cascade.stages.size() == 1);
  CHECK(!saved.checkpoint);
}

}  // namespace cascade::test
