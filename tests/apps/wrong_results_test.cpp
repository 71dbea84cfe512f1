// Commands that must not end in success, or in silence, with a result that is not the one asked for.

#include "features/hog/hog_file.hpp"
#include "tests/support/recipes.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/model/portable.hpp"

namespace cascade::test {

TEST_CASE("A finished folder refuses other inputs and options, and keeps its model", "[long]") {
  const RecipeWorkspace workspace;
  cv::RNG random(7);
  writeVec({workspace / "other.vec", outputs::samples}, drawFaceSamples({12, 12}, 310, random));
  put(workspace / "fewer.txt", "bg/0.png\nbg/1.png");
  const auto check = [&](const std::string& data, const ProcessResult& result, const std::string& change) {
    CAPTURE(data, change);
    CHECK(result.exitCode == 1);
    CHECK_CONTAINS(result.errors, change);
    CHECK_CONTAINS(result.errors, "Add --restart to train it again");
  };
  const std::string positives =
      "the positive samples changed since the last stage was trained (300 before, 310 now)";
  for (const std::string ending : {"-numStages 2", "-numStages 9 -acceptanceRatioBreakValue 0.3"}) {
    workspace.model("out", "--restart " + ending);
    const auto before = workspace.files("out");
    for (const auto& [flags, change] :
         std::vector<std::array<std::string, 2>>{{" -vec other.vec", positives},
                                                 {" -vec other.vec -numStages 1", positives},
                                                 {" -featureType LBP", "-featureType LBP is ignored"},
                                                 {" -numPos 200", "-numPos changed from 300 to 200"}}) {
      check(ending, workspace.train("out", ending + flags), change);
      CHECK((workspace.files("out") == before));
    }
    CHECK(workspace.model("out", ending) == before.at("cascade.xml"));
    std::filesystem::remove(workspace / "out/cascade.xml");
    check(ending, workspace.train("out", ending + " -vec other.vec"), positives);
  }
  workspace.model("out", "--restart -numStages 2");
  check("backgrounds", workspace.train("out", "-numStages 2 -bg fewer.txt"), "the background images changed");
  CHECK_CONTAINS(workspace.train("out", "-numStages 2 -vec mistyped.vec").errors, "cannot read mistyped.vec");
  CHECK_CONTAINS(workspace.model("out", "-numStages 3 -vec other.vec"), "<stageNum>3<");

  workspace.cooked("recipe", "-numStages 2");
  check("seed", workspace.cook("recipe", "-numStages 2 --seed 1"), "(before: --seed 0; now: --seed 1)");
  check("more", workspace.cook("recipe", "-numStages 2 --positives other.vec"), "(300 before, 610 now)");
  workspace.cooked("hard", "-numStages 2 --hard-negatives fewer.txt");
  check("hard", workspace.cook("hard", "-numStages 2"), "the hard negatives changed");
  workspace.cooked("hard", "-numStages 1 --positives mistyped.vec");
  CHECK(!contains(readFile(workspace / "hard/cascade-manifest.json"), "mistyped"));
  workspace.cooked("hard", "-numStages 2 --hard-negatives fewer.txt");
  std::filesystem::remove(workspace / "positives.vec");
  workspace.cooked("recipe", "-numStages 2");
}

TEST_CASE("Positives that show nothing are refused") {
  const Workspace workspace;
  cv::Mat logo(24, 24, CV_8UC4, cv::Scalar::all(0));
  logo(cv::Rect(4, 4, 12, 9)) = cv::Scalar(0, 0, 0, 255);
  cv::RNG random(1);
  for (int i = 0; i < 30; ++i) {
    put(workspace / fmt::format("logos/{}.png", i), logo);
    put(workspace / fmt::format("faint/{}.png", i), noise({24, 24}, random) / 16);
  }
  for (const auto& [flags, cause] :
       {std::pair("logos", "30 of the 30 positives are flat"),
        {"logos --recipe classic -featureType LBP", "drawn in the alpha channel"},
        {"faint --recipe classic", "too flat for Haar features"}}) {
    const ProcessResult result =
        runIn(workspace.path(), fmt::format("train-cascade -data out --negatives bg --positives {}", flags));
    CHECK(result.exitCode == 1);
    CHECK_CONTAINS(result.errors, cause);
    CHECK(!isThere(workspace / "out"));
  }
}

TEST_CASE("A portable model keeps its window within OpenMV's arithmetic") {
  const Workspace workspace({40, 40}, 20);
  for (const char* flags :
       {"--positives bg -w 37 -h 36", "--positives bg -w 128 -h 8", "--positives bg -w 60",
        "--positives positives.vec", "-vec positives.vec -w 40 -h 40"}) {
    const ProcessResult result =
        runIn(workspace.path(), fmt::format("train-cascade -data out -bg bg.txt --portable {}", flags));
    CAPTURE(flags);
    CHECK(result.exitCode == 2);
    CHECK_CONTAINS(result.errors, "overflows OpenMV's arithmetic");
  }
  CHECK(shrunkToPortable({36, 36}) == Size{36, 36});
  CHECK(shrunkToPortable({44, 30}) == Size{43, 29});
  CHECK(shrunkToPortable({160, 8}) == Size{126, 6});
}

TEST_CASE("create-samples says what it leaves out") {
  const Workspace workspace;
  std::string list = "bg/0.png 1200";
  for (int i = 0; i < 1200; ++i) list += " 1 1 30 30";
  put(workspace / "many.dat", list);
  put(workspace / "gone.dat", "Pictures\nbg/0.png 1 1 1 30 30\nbg/none.png 1 1 1 30 30");
  const auto run = [&](const std::string& words) {
    return runIn(workspace.path(), "create-samples --quiet -vec a.vec " + words);
  };
  const ProcessResult missing = run("-info gone.dat");
  CHECK((missing.exitCode == 1 && !isThere(workspace / "a.vec")));
  CHECK_CONTAINS(missing.errors, "are not found. The first is gone.dat, line 3, bg/none.png");
  CHECK_CONTAINS(run("-info many.dat").errors,
                 "only the first 1000 of the 1200 boxes, since -num is 1000 by default");
  CHECK(readVecRows(workspace / "a.vec").size() == 1000);
  CHECK(run("-info many.dat -num 1200").errors.empty());
  CHECK_CONTAINS(run("-info many.dat -img bg/0.png -num 2").errors, "-info is ignored beside -img and -vec");
}

TEST_CASE("Models are read gzipped, and what is no model is called by its name", "[long]") {
  const Scenes scenes;
  HogModel hog{.window = {16, 16}};
  hog.weights.assign(hog.descriptorSize(), 0.01F);
  hog.save((scenes / "hog.yml").string());
  REQUIRE(ChildProcess({"gzip", "-k", "hog.yml", "model/cascade.xml"}, scenes.path()).wait().exitCode == 0);
  const auto detect = [&](const std::string& model) {
    return scenes.run("detect-objects scenes/0.png --model " + model);
  };
  for (const std::string model : {"hog.yml", "model/cascade.xml"}) {
    CHECK(std::ranges::count(detect(model).output, '\n') > 1);
    CHECK(detect(model + ".gz").output == detect(model).output);
  }
  CHECK(scenes.figures("--truth truth.dat --model model/cascade.xml.gz")["models"][0]["recall"] > 0.5);

  const auto repeated = [](const std::string& piece) {
    return fmt::to_string(fmt::join(std::vector(200'000, piece), ""));
  };
  const std::string keys = "%YAML:1.0\nhog:\n  winSize: 1\n  blockStride: ";
  for (const auto& [text, cause] : std::vector<std::array<std::string, 2>>{
           {"\n\n<!DOCTYPE html>\n<html><body>cascade.xml<br></body></html>", "is a web page"},
           {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
           {readFile(scenes / "model/cascade.xml.gz").substr(0, 500), "unexpected end of file"},
           {"<?xml version=\"1.0\"?><opencv_storage><hog><winSize/><blockStride>" + repeated("<a>"),
            "over 1000 elements"},
           {keys + repeated("["), "over 1000 elements"},
           {keys + repeated("- "), "over 1000 elements"},
           {keys + repeated("a: "), "over 1000 elements"}}) {
    put(scenes / "bad.xml", text);
    const ProcessResult result = detect("bad.xml");
    CHECK(result.exitCode == 1);
    CHECK_CONTAINS(result.errors, cause);
  }
}

}  // namespace cascade::test
