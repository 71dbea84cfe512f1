#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

std::vector<Rect> listedBoxes(const nlohmann::json& entry) {
  std::vector<Rect> boxes;
  for (const auto& box : entry["detections"])
    boxes.push_back({box["x"], box["y"], box["width"], box["height"]});
  return boxes;
}

void checkListed(const nlohmann::json& entry, const std::vector<WindowGroup>& expected) {
  CHECK(!expected.empty());
  CHECK(std::ranges::is_permutation(listedBoxes(entry), expected, {}, {}, &WindowGroup::box));
}

cv::Mat tinted(const cv::Mat& grey) {
  cv::Mat colour;
  cv::merge(std::vector<cv::Mat>{255 - grey, grey, grey * 0.7}, colour);
  return colour;
}

}  // namespace

TEST_CASE("detect-objects lists OpenCV's boxes for grey and colour images, in every format") {
  const Scenes scenes;
  put(scenes / "scenes/colour.png", tinted(scenes.images[0]));
  put(scenes / "scenes/colour.jpg", tinted(scenes.images[1]));
  put(scenes / "scenes/0.txt", "0 0.5 0.5 0.2 0.2\n");  // labels beside the images hide none of them
  const std::string command =
      "detect-objects --model model scenes --scale-factor 1.2 --min-neighbors 2 --min-size 18 --max-size "
      "50x52";
  const auto list = nlohmann::json::parse(scenes.run(command + " --format json").output);
  REQUIRE(list.size() == 6);
  OpenCvDetector openCv(scenes / "model/cascade.xml");
  std::string csv = "image,x,y,width,height,score\n";
  for (const auto& entry : list) {
    const std::string name = entry["image"];
    checkListed(entry, openCv.detect(cv::imread((scenes / name).string()), 2, {1.2, {18, 18}, {50, 52}}));
    for (size_t i = 0; const Rect box : listedBoxes(entry))
      csv += fmt::format("{},{},{},{},{},{:.3f}\n", name, box.x, box.y, box.width, box.height,
                         entry["detections"][i++]["score"].get<double>());
  }
  CHECK(scenes.run(command).output == csv);
  CHECK(scenes.run(command + " --threads 1").output == csv);

  REQUIRE(scenes.run(command + " --output lists/found.dat --crops crops --draw drawn").exitCode == 0);
  const ImageSet readBack = readDataset({{scenes / "lists/found.dat"}}, Purpose::objects);
  REQUIRE(readBack.entries.size() == 6);
  CHECK(fs::equivalent(readBack.entries[5].file, scenes / "scenes/colour.png"));
  const cv::Rect first = asCvRect(listedBoxes(list[5])[0]);
  CHECK(cv::Rect(readBack.entries[5].objects[0].box) == first);
  CHECK(cv::norm(cv::imread((scenes / "crops/colour~2-1.png").string()), tinted(scenes.images[0])(first)) ==
        0);
  CHECK(cv::imread((scenes / "drawn/colour~2.png").string()).at<cv::Vec3b>(first.tl()) ==
        cv::Vec3b(0, 255, 0));
}

TEST_CASE("detect-objects numbers a video's frames") {
  const Scenes scenes;
  cv::VideoWriter writer((scenes / "a.avi").string(), cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10,
                         {320, 240});
  for (const cv::Mat& image : scenes.images) writer.write(tinted(image));
  writer.release();
  const auto list = nlohmann::json::parse(
      scenes.run("detect-objects --model model a.avi --frame-step 3 --format json --draw d").output);
  REQUIRE(list.size() == 2);
  CHECK(list[1]["frame"] == 3);
  cv::VideoCapture video((scenes / "a.avi").string(), cv::CAP_FFMPEG);
  cv::Mat frame;
  for (int i = 0; i <= 3; ++i) video.read(frame);
  checkListed(list[1], OpenCvDetector(scenes / "model/cascade.xml").detect(frame));
  CHECK(isFile(scenes / "d/a.frames/000003.jpg"));
  CHECK_CONTAINS(scenes.run("detect-objects --model model a.avi").output, "\na.avi#2,");
  CHECK(scenes.run("detect-objects --model model a.avi --format info").exitCode == 2);
}

TEST_CASE("detect-objects keeps names as text, and names what it cannot read") {
  const Scenes scenes;
  put(scenes / "=1+1.png", scenes.images[0]);
  put(scenes / "a\"b,<c>.png", scenes.images[0]);
  put(scenes / "broken.png", "not a picture");
  put(scenes / "huge.pgm", "P5\n60000 60000\n255\n");
  const ProcessResult result =
      scenes.run("detect-objects --model model =1+1.png broken.png absent.png huge.pgm a\"b,<c>.png");
  CHECK_CONTAINS(result.output, "\n./=1+1.png,");
  CHECK_CONTAINS(result.output, "\n\"a\"\"b,<c>.png\",");
  CHECK_CONTAINS(result.errors, "broken.png (damaged");
  CHECK_CONTAINS(result.errors, "huge.pgm is 60000x60000");
  CHECK_CONTAINS(result.errors, "3 of the inputs could not be read");
  CHECK(result.exitCode == 1);

  const std::string longName = std::string(250, 'n') + ".png";
  std::filesystem::copy_file(scenes / "scenes/0.png", scenes / longName);
  const std::string saving = "detect-objects --model model --crops crops --output - " + longName;
  const ProcessResult saved = scenes.run(saving);
  CHECK((saved.exitCode == 0 && saved.output.starts_with("image,")));
  CHECK(isFile(scenes / "crops" / (std::string(220, 'n') + "-1.png")));
  CHECK_CONTAINS(scenes.run(saving).errors, "crops is not empty");
}

TEST_CASE("detect-objects refuses bad options and models, and overwrites no input") {
  const Scenes scenes;
  FinishedModel tilted = readModel(scenes / "model/cascade.xml");
  tilted.params.features.type = FeatureType::haar;
  std::ranges::fill(tilted.features, Feature{{{{1, 1, 4, 4}, {1, 1, 2, 2}, {}}, {-1, 4, 0}, true}, {}});
  put(scenes / "tilted.xml", cascadeXml(tilted));
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"--scale-factor 1", "--scale-factor is 1"},
           {"--min-size 3x", "--min-size cannot be"},
           {"--min-size 40 --max-size 30", "--min-size is larger"},
           {"--min-neighbors -1", "--min-neighbors"},
           {"--draw scenes", "holds the input"},
           {"--output truth.dat", "is an input"},
           {"--log-file truth.dat", "is an input"},
           {"--output scenes/1.png --format csv --overwrite", "is an input"},
           {"--output model/cascade.xml --format csv", "is an input"},
           {"--output x.xml", "Use .csv, .json, or .dat for an info list"},
           {"--model model --model tilted.xml",
            "--model takes one value, and is given both model and tilted.xml"},
           {"--min-size 20 --min-size 30", "--min-size takes one value"},
           {"--model scenes", "has no cascade.xml"},
           {"--model tilted.xml", "reaches outside the window"},
           {"--model truth.dat", "truth.dat"}}) {
    const ProcessResult result = scenes.run("detect-objects truth.dat " + overriding("--model model", words));
    CHECK_CONTAINS(result.errors, message);
    CHECK((result.exitCode != 0 && result.output.empty()));
  }
  CHECK(readFile(scenes / "truth.dat") == scenes.truth);
}

}  // namespace cascade::test
