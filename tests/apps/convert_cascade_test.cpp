#include <regex>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/detector_checks.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

std::string converted(const fs::path& folder, const std::string& in, const std::string& flags = "") {
  const ProcessResult result = runIn(folder, fmt::format("convert-cascade {} converted.xml {}", in, flags));
  CAPTURE(in, flags, result.errors);
  REQUIRE(result.exitCode == 0);
  return readFile(folder / "converted.xml");
}

std::multiset<std::array<int, 3>> rawHits(const fs::path& model, const cv::Mat& image) {
  std::multiset<std::array<int, 3>> hits;
  for (const Rect box : detectWithOpenCv(model, asView(image), 0)) hits.insert({box.x, box.y, box.width});
  return hits;
}

/// Leaves what opencv_traincascade leaves when it is stopped.
void stripToStages(const fs::path& folder) {
  for (const fs::path& file : std::vector<fs::path>(fs::directory_iterator(folder), {})) {
    if (file.filename().string().starts_with('c')) fs::remove(file);
  }
}

}  // namespace

TEST_CASE("A folder or a cascade converts to either format, whole or in part", "[long]") {
  const Workspace workspace;
  const std::string two = workspace.model("out", "-numStages 2 -mode ALL -maxDepth 2 -maxFalseAlarmRate 0.2");
  const std::string oldFormat = workspace.model("out", "-baseFormatSave");
  const std::string whole = workspace.model("out", "");
  CHECK(converted(workspace.path(), "out") == whole);
  CHECK(converted(workspace.path(), "out/cascade.xml") == whole);
  CHECK(converted(workspace.path(), "out", "--stages 2") == two);
  CHECK(converted(workspace.path(), "out/cascade.xml", "--stages 2") == two);
  CHECK(converted(workspace.path(), "out", "--format old") == oldFormat);
  put(workspace / "old.xml", oldFormat);
  converted(workspace.path(), "old.xml");
  cv::RNG random(1);
  const cv::Mat image = drawClutter({120, 90}, random);
  CHECK(!rawHits(workspace / "converted.xml", image).empty());
  CHECK((rawHits(workspace / "converted.xml", image) == rawHits(workspace / "out/cascade.xml", image)));
}

TEST_CASE("OpenCV's own cascades find the same after conversion", "[long]") {
  const ScratchFolder folder;
  cv::RNG random(1);
  const cv::Mat image = resized(drawScene(random).image, {200, 150});
  size_t hitCount = 0;
  for (const fs::path& file : shippedCascades()) {
    CAPTURE(file);
    const auto expected = rawHits(file, image);
    hitCount += expected.size();
    converted(folder.path(), file.string(),
              file.parent_path().filename() == "haarcascades" ? "--format old" : "");
    CHECK((rawHits(folder / "converted.xml", image) == expected));
    fs::rename(folder / "converted.xml", folder / "first.xml");
    converted(folder.path(), "first.xml");
    CHECK((rawHits(folder / "converted.xml", image) == expected));
  }
  CHECK(hitCount > 100);
}

TEST_CASE("Folders as users leave them open and resume") {
  const Workspace workspace;
  const std::string model = workspace.model("out", "-featureType LBP");
  stripToStages(workspace / "out");
  for (const auto& [name, text] : workspace.files("out")) {
    // As the Windows builds of 2.4 wrote them.
    put(workspace / "out" / name, std::regex_replace(std::regex_replace(text, std::regex("\n"), "\r\n"),
                                                     std::regex("e([-+])"), "e$010"));
  }
  put(workspace / "out/stage4.xml~", "junk");
  put(workspace / "out/log.txt", "junk");
  CHECK(converted(workspace.path(), "out") == model);

  put(workspace / "out/stage3.xml", readFile(workspace / "out/stage3.xml").substr(0, 300));
  const ProcessResult resumed = workspace.train("out", "-numStages 5");
  CHECK_CONTAINS(resumed.errors, "cut short, so stage 3 does not count and must be trained again");
  CHECK_CONTAINS(resumed.output, "Stages 0-2 are loaded\n\n===== TRAINING 3-stage");
  CHECK(resumed.exitCode == 0);

  put(workspace / "out/stage1.xml", "");
  CHECK_CONTAINS(workspace.train("out", "").errors, "error: out/stage1.xml, line 1: the file is cut short");

  put(workspace / "bare/params.xml", readFile(workspace / "out/params.xml"));
  CHECK(workspace.model("bare", "") == model);
}

TEST_CASE("Flaws in a folder cost no file, and are named") {
  const Workspace workspace;
  const std::string model = workspace.model("out", "-featureType LBP");
  put(workspace / "out/checkpoint0.xml", "");
  CHECK(converted(workspace.path(), "out") == model);
  CHECK_CONTAINS(runIn(workspace.path(), "convert-cascade out out/stage0.xml").errors,
                 "is an input, and would be overwritten");

  fs::remove(workspace / "out/stage2.xml");
  CHECK_CONTAINS(runIn(workspace.path(), "convert-cascade out a.xml").errors, "stage2.xml is missing");
  workspace.model("out", "-numStages 2");
  CHECK(readFile(workspace / "out/cascade-previous.xml") == model);

  put(workspace / "out/stage1.xml", std::string(500, '\0'));
  CHECK_CONTAINS(workspace.train("out", "").errors, "stage 1 does not count");
}

TEST_CASE("A folder of a large window converts without listing its features") {
  const Inputs inputs;
  inputs.text("out/params.xml", paramsXml({{FeatureType::haar, {92, 112}}, {}}));
  const int last = static_cast<int>(FeaturePool({FeatureType::haar, {92, 112}}).size()) - 1;
  CHECK(last > 50'000'000);
  inputs.text("out/stage0.xml",
              stageXml({{{{{{last, 0.5F, {}}, {0, -1}}}, {-1, 1}}}, 0}, 0, FeatureType::haar));
  CHECK_CONTAINS(converted(inputs.path(), "out"), "91 110 1 2 -1.");
}

TEST_CASE("The three-band weight is recorded, worked out or asked for", "[long]") {
  const Workspace workspace;
  for (const std::string weight : {"2", "3"}) {
    CAPTURE(weight);
    const std::string model =
        workspace.model("out", "--restart -numStages 5 -maxFalseAlarmRate 0.3 --three-band-weight " + weight);
    fs::remove(workspace / "out/cascade.xml");
    CHECK(converted(workspace.path(), "out", "--three-band-weight 3") == model);

    stripToStages(workspace / "out");
    CHECK(converted(workspace.path(), "out", "--three-band-weight " + weight) == model);
    CHECK(converted(workspace.path(), "out", "--positives positives.vec") == model);
    CHECK_CONTAINS(workspace.train("out", "-numStages 5").errors,
                   "the positives show a three-band weight of " + weight);
    CHECK(converted(workspace.path(), "out") == model);
  }
  const Inputs inputs;
  inputs.text("out/params.xml", paramsXml({}));
  const int threeAcross = 2;
  inputs.text("out/stage0.xml",
              stageXml({{{{{{threeAcross, -0.5F, {}}, {0, -1}}}, {-1, 1}}}, 0}, 0, FeatureType::haar));
  CHECK_CONTAINS(runIn(inputs.path(), "convert-cascade out a.xml").errors, "Give --three-band-weight 3 if");
}

TEST_CASE("What cannot be converted is refused by name, with no output") {
  const Workspace workspace;
  const std::string model = workspace.model("lbp", "-featureType LBP -numStages 2");
  put(workspace / "hog/params.xml",
      std::regex_replace(readFile(workspace / "lbp/params.xml"), std::regex("LBP"), "HOG"));
  put(workspace / "text/0/AdaBoostCARTHaarClassifier.txt", "1\n");
  put(workspace / "half.xml", model.substr(0, 900));
  put(workspace / "outside.xml", std::regex_replace(model, std::regex("<width>12"), "<width>3"));
  std::string nested = "<opencv_storage>";
  for (int i = 0; i < 200'000; ++i) nested += "<a>";
  put(workspace / "nested.xml", nested);
  for (const auto& [words, message] : {std::pair("hog", "HOG"),
                                       {"text", "opencv_haartraining's text stages"},
                                       {"bg", "has no params.xml"},
                                       {"lbp --format old", "holds only Haar"},
                                       {"lbp --stages 3", "has 2"},
                                       {"half.xml", "cut short"},
                                       {"outside.xml", "is not a whole number from 0 to"},
                                       {"nested.xml", "nested more than 100 deep"},
                                       {"lbp/stage0.xml", "name their folder"},
                                       {"positives.vec", "not valid XML"},
                                       {"lbp -stages 1", "the nearest is --stages"},
                                       {"", "give two paths"}}) {
    const ProcessResult result = runIn(workspace.path(), fmt::format("convert-cascade {} a.xml", words));
    CHECK((result.exitCode == 1 || result.exitCode == 2));
    CHECK_CONTAINS(result.errors, message);
    CHECK(!fs::exists(workspace / "a.xml"));
  }
}

TEST_CASE("Users' finished folders convert to the models that lie in them", "[data]") {
  const fs::path users = dataFolder() / "user-files";
  const ScratchFolder folder;
  for (const char* name : {"car-haar-25x10", "dartboard-haar-all", "dartboard-lbp", "gate-lbp-60x40"}) {
    const fs::path finished = users / "finished" / name;
    CHECK((converted(folder.path(), finished.string()) == cascadeXml(readModel(finished / "cascade.xml"))));
  }
  // This user's old-format model has the first ten stages of the unfinished folder, and so shows its weight.
  converted(folder.path(), (users / "unfinished/bin-haar-crlf").string(), "--stages 10");
  CHECK((oldFormatCascadeXml(readModel(folder / "converted.xml")) ==
         oldFormatCascadeXml(readModel(users / "old-format/bin-20x20.xml"))));
}

TEST_CASE("A user's half-finished folder resumes, with the weight that its positives show", "[data]") {
  const fs::path users = dataFolder() / "user-files";
  const ScratchFolder folder;
  for (const auto& [name, vec] :
       {std::pair("car-haar-25x10", "car-25x10.vec"), {"dartboard-haar-all", "dartboard-20x20.vec"}}) {
    fs::copy(users / "finished" / name, folder / name);
    stripToStages(folder / name);
    for (int stage = 3; stage < 20; ++stage) fs::remove(folder / name / fmt::format("stage{}.xml", stage));
    const ProcessResult result =
        runIn(dataFolder() / "faces",
              fmt::format("train-cascade -data {} -vec {} -bg bg.txt -numPos 300 -numNeg 200 -numStages 4",
                          (folder / name).string(), (users / vec).string()));
    CHECK_CONTAINS(result.errors, "the positives show a three-band weight of 3");
    CHECK_CONTAINS(readFile(folder / name / "checkpoint3.xml"), "<threeBandWeight>3<");
  }
}

}  // namespace cascade::test
