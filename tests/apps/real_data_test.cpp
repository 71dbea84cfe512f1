// Real faces, and opencv_traincascade's recorded runs on them. The tests run on the GPU if there is one.

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <sstream>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

void replay(const std::string& name, const std::string& flags, const fs::path& out) {
  const fs::path recorded = dataFolder() / "peer-runs" / name;
  const ProcessResult ours =
      startTrainer(programPath("train-cascade"), dataFolder() / "faces", out, flags).wait();
  CAPTURE(ours.errors);
  REQUIRE(ours.exitCode == 0);
  checkSameStages(recorded, readFile(recorded / "log.txt"), out, ours.output);
  CHECK((readFile(out / "cascade.xml") == readFile(recorded / "cascade.xml")));
}

/// The share of the faces in the first test pictures that stock OpenCV finds.
double recall(const fs::path& model) {
  std::vector<TextLine> lines = readTextLines(dataFolder() / "faces/test.dat");
  lines.resize(20);
  double found = 0;
  double total = 0;
  for (const TextLine& line : lines) {
    std::istringstream words(line.text);
    std::string name;
    size_t count = 0;
    words >> name >> count;
    std::vector<cv::Rect> faces(count);
    for (cv::Rect& face : faces) words >> face.x >> face.y >> face.width >> face.height;
    const cv::Mat image = cv::imread((dataFolder() / "faces" / name).string(), cv::IMREAD_GRAYSCALE);
    found += static_cast<double>(countFound(faces, detectWithOpenCv(model, asView(image))));
    total += static_cast<double>(count);
  }
  return found / total;
}

}  // namespace

TEST_CASE("quick-lbp equals the recorded run", "[data]") {
  dataFolder();
  replay("quick-lbp", "-featureType LBP -numPos 5000 -numNeg 3000 -numStages 12", ScratchFolder().path());
}

TEST_CASE("quick-haar equals the recorded run, and goes on where opencv_traincascade stops by bad luck",
          "[data]") {
  const fs::path faces = dataFolder() / "faces";
  const ScratchFolder out;
  replay("quick-haar", "-numPos 1000 -numNeg 600 -acceptanceRatioBreakValue 0.2", out.path());
  const ProcessResult more =
      startTrainer(programPath("train-cascade"), faces, out.path(), "-numPos 1000 -numNeg 600 -numStages 4")
          .wait();
  CHECK_CONTAINS(more.output, "NEG count : acceptanceRatio    600 : 0.10991");
  CHECK(fs::exists(out / "stage3.xml"));
}

TEST_CASE("faces-lbp equals the recorded run, and finds real faces", "[data]") {
  dataFolder();
  const ScratchFolder out;
  replay("faces-lbp", "-featureType LBP -numPos 5000 -numNeg 3000 -numStages 20", out.path());
  CHECK(recall(out / "cascade.xml") > 0.5);
}

TEST_CASE("The first stages of faces-haar equal the recorded run", "[data]") {
  const fs::path recorded = dataFolder() / "peer-runs/faces-haar";
  const ScratchFolder out;
  REQUIRE(startTrainer(programPath("train-cascade"), dataFolder() / "faces", out.path(),
                       "-numPos 5000 -numNeg 3000 -numStages 4")
              .wait()
              .exitCode == 0);
  for (const char* stage : {"stage0.xml", "stage1.xml", "stage2.xml", "stage3.xml"})
    CHECK((readFile(out / stage) == readFile(recorded / stage)));
}

TEST_CASE("faces-haar equals the recorded run, and finds real faces in both formats", "[data]") {
  const fs::path faces = dataFolder() / "faces";
  const ScratchFolder out;
  replay("faces-haar", "-numPos 5000 -numNeg 3000 -numStages 16", out.path());
  const double newFormat = recall(out / "cascade.xml");
  CHECK(newFormat > 0.5);
  REQUIRE(startTrainer(programPath("train-cascade"), faces, out.path(), "-numStages 16 -baseFormatSave")
              .wait()
              .exitCode == 0);
  CHECK(recall(out / "cascade.xml") == newFormat);
}

TEST_CASE("The default recipe finds real number plates, within its budget", "[data]") {
  const fs::path plates = fs::absolute(dataFolder() / "objects/plates");
  const ScratchFolder out;
  fs::create_directory_symlink(plates, out / "plates");
  REQUIRE(
      runIn(out.path(), "train-cascade --positives plates/train.dat -data . --refiner-steps 300").exitCode ==
      0);
  runIn(out.path(), "validate-cascade --model cascade.xml --truth plates/test.dat --json figures.json");
  const auto figures = nlohmann::json::parse(readFile(out / "figures.json"))["models"][0];
  CHECK(figures["average_precision"].get<double>() > 0.93);
  CHECK(figures["features_per_window"].get<double>() <= 50);
  runIn(out.path(), "validate-cascade --model . --truth plates/test.dat --json whole.json");
  const auto whole = nlohmann::json::parse(readFile(out / "whole.json"))["models"][0];
  CHECK(whole["average_precision"].get<double>() > 0.97);
  CHECK(whole["coco_average_precision"].get<double>() >
        figures["coco_average_precision"].get<double>() + 0.1);
}

TEST_CASE("A small recipe on 200 faces beats the recorded run on all of them", "[data]") {
  const fs::path faces = dataFolder() / "faces";
  const ScratchFolder out;
  for (int i = 0; i < 200; ++i) {
    const std::string name = fmt::format("{:04}.jpg", i);
    put(out / "few" / name, readFile(faces / "positives" / name));
  }
  fs::create_directory_symlink(fs::absolute(faces), out / "faces");
  const ProcessResult trained =
      runIn(out.path(),
            "train-cascade --recipe fast --positives few --negatives "
            "faces/backgrounds -data . -numPos 3000 -numNeg 3000 --mine 100 --no-refiner");
  REQUIRE(trained.exitCode == 0);
  runIn(out.path(),
        "validate-cascade --model cascade.xml --truth faces/test.dat --iou 0.3 --json figures.json");
  const auto figures = nlohmann::json::parse(readFile(out / "figures.json"));
  // The recorded faces-lbp has 0.70 at its best length.
  CHECK(figures["models"][0]["mean_recall"].get<double>() > 0.75);
}

}  // namespace cascade::test
