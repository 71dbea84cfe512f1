// Training without a .vec or lists, and --check.

#include <opencv2/imgcodecs.hpp>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "samples/windows/vec_file.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

namespace fs = std::filesystem;

TEST_CASE("Folders of crops and backgrounds give the model of the .vec and the list", "[long]") {
  const Workspace workspace;
  const std::string expected = workspace.model("classic", "");
  REQUIRE(runIn(workspace.path(), "create-samples -vec positives.vec --unpack crops/a").exitCode == 0);
  fs::create_directory(workspace / "crops/b");
  for (int i = 200; i <= 500; ++i)
    fs::rename(workspace / fmt::format("crops/a/{:04}.png", i),
               workspace / fmt::format("crops/b/{:04}.png", i));
  for (const char* sources : {"--positives crops --negatives bg", "--positives positives.vec -bg bg.txt",
                              "--positives crops/a --positives crops/b --negatives bg/0.png bg/1.png "
                              "--negatives bg/2.png bg/3.png"}) {
    const ProcessResult result = runIn(
        workspace.path(),
        fmt::format(
            "train-cascade {} --recipe classic -data out --restart -numPos 300 -numNeg 300 -numStages 4",
            sources));
    CHECK_CONTAINS(result.errors, "chosen from the data: -w 12 -h 12\n");
    CHECK(readFile(workspace / "out/cascade.xml") == expected);
  }
  const ProcessResult alone =
      runIn(workspace.path(), "train-cascade --positives crops --recipe classic -data none");
  CHECK(alone.exitCode == 2);
  CHECK_CONTAINS(alone.errors, "--negatives or -bg is required");
}

TEST_CASE("Annotated pictures alone train a detector that finds new faces", "[long]") {
  const Inputs inputs;
  cv::RNG random(5);
  for (int i = 0; i < 40; ++i) {
    const Scene scene = drawScene(random);
    put(inputs / fmt::format("set/images/{}.pgm", i), scene.image);
    std::string labels;
    for (const cv::Rect2d face : scene.faces) {
      labels += fmt::format("0 {} {} {} {}\n", (face.x + face.width / 2) / 640,
                            (face.y + face.height / 2) / 480, face.width / 640, face.height / 480);
    }
    inputs.text(fmt::format("set/labels/{}.txt", i), labels);
  }
  const ProcessResult result =
      runIn(inputs.path(),
            "train-cascade --positives set --recipe classic -data out -featureType LBP -numStages 14");
  CHECK_CONTAINS(result.errors, "chosen from the data: -w 24 -h 24 -numPos 480 -numNeg 1000");
  CHECK(!contains(result.errors, "ran out"));
  const Scene scene = drawScene(random);
  const std::vector<Rect> boxes = detectWithOpenCv(inputs / "out/cascade.xml", asView(scene.image));
  CHECK(countFound(scene.faces, boxes) >= 9);
  CHECK(boxes.size() < 30);
}

TEST_CASE("The check reports every kind of flaw, draws the crops and trains nothing") {
  Inputs inputs;
  const cv::Mat image = inputs.picture("a.png");
  put(inputs / "flat.png", cv::Mat(40, 40, CV_8UC1, cv::Scalar(9)));
  inputs.text("info",
              "a.png 5 0 0 8 8 0 0 8 8 1 1 0 5 90 90 8 8 20 20 40 10\nflat.png 1 0 0 16 16\ngone.png 0\n");
  for (const char* name : {"bg/a.png", "bg/copy.png"}) put(inputs / name, image(cv::Rect(0, 0, 8, 8)));
  inputs.text("bg/bad.jpg", "x");
  const ProcessResult result = runIn(
      inputs.path(), "train-cascade --check --positives info --negatives bg -w 8 -h 8 -numNeg 1 -data out");
  CHECK(result.exitCode == 0);
  for (const char* part :
       {"positives: 4 samples of 8x8", "line 3, gone.png (not found)", "empty boxes, skipped: 1",
        "mostly outside their image, skipped: 1", "far from the window's shape: 1",
        "Haar detector ever to find: ", "duplicates: 1\n    info, line 1 = info, line 1",
        "backgrounds: 2 from bg (folder)", "bg/bad.jpg (damaged", "bg/copy.png = bg/a.png",
        "distinct negative windows: 1\n", "stages that they can feed: about 1,", "memory: "}) {
    CHECK_CONTAINS(result.output, part);
  }
  CHECK(std::distance(fs::directory_iterator(inputs / "out"), {}) == 1);
  const cv::Mat sheet = cv::imread((inputs / "out/contact-sheet.png").string(), cv::IMREAD_GRAYSCALE);
  CHECK(sheet.at<uint8_t>(1 + 2 * 3, 1 + 2 * 5) == image.at<uint8_t>(3, 5));
}

TEST_CASE("Swapped sides and too large a -numPos get warnings") {
  const Workspace workspace({20, 8}, 100);
  const ProcessResult result = workspace.train("out", "-w 8 -h 20 -numStages 1");
  CHECK(result.exitCode == 0);
  CHECK_CONTAINS(result.errors, "-w 8 and -h 20 seem to be swapped");
  CHECK_CONTAINS(result.errors, "100 of the 100 are left for -numPos 300");
}

}  // namespace cascade::test
