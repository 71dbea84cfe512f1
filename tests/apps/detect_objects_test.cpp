#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/videoio.hpp>

#include "features/base/files.hpp"
#include "features/base/opencv_view.hpp"
#include "gpu/interface/train_cascade.hpp"
#include "samples/io/csv_file.hpp"
#include "tests/apps/detector_workspace.hpp"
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

TEST_CASE("detect-objects runs a folder's whole detector in colour, and its cascade when asked") {
  DetectorWorkspace folder({"a, \"b\"", "=c"});
  const cv::Mat image = folder.colourPicture("a.png");
  const Detector detector(Model::load(folder / "model"), {.device = "cpu"});
  const std::vector<Detection> found = detector.detect(image, {.windows = 20, .minScore = 0.1});
  REQUIRE(found.size() > 3);
  CHECK(found[0].score != detector.detect(asGrey(image), {.windows = 20, .minScore = 0.1})[0].score);

  const std::string command = "a.png --windows 20 --min-score 0.1";
  const auto listed =
      nlohmann::json::parse(folder.detect(command + " --format json").output)[0]["detections"];
  const std::vector<CsvRow> rows = parseCsv(folder.detect(command).output, ',');
  REQUIRE((listed.size() == found.size() && rows.size() == found.size() + 1));
  CHECK(fmt::to_string(fmt::join(rows[0].cells, " ")) == "image x y width height score label");
  for (size_t i = 0; i < found.size(); ++i) {
    CHECK(cv::Rect(listed[i]["x"], listed[i]["y"], listed[i]["width"], listed[i]["height"]) == found[i].box);
    CHECK((listed[i]["score"] == found[i].score && listed[i]["label"] == found[i].label));
    CHECK(std::abs(std::stod(rows[i + 1].cells.at(5)) - found[i].score) < 1e-6);
    CHECK(rows[i + 1].cells.at(6) == (found[i].label == "=c" ? "'=c" : found[i].label));
  }

  const std::string ofCascade = folder.run("detect-objects --model model/cascade.xml a.png").output;
  CHECK(ofCascade.starts_with("image,x,y,width,height,score\na.png,"));
  CHECK(folder.detect("a.png --min-neighbors 3").output == ofCascade);
  checkListed(nlohmann::json::parse(folder.detect("a.png --min-neighbors 1 --format json").output)[0],
              OpenCvDetector(folder / "model/cascade.xml").detect(image, 1));
}

TEST_CASE("A drawn box has its class's colour, and a caption") {
  DetectorWorkspace folder({"cat", "dog"});
  folder.colourPicture("a.png", {320, 240});
  const auto listed = nlohmann::json::parse(folder.detect("a.png --draw d --format json").output)[0];
  const cv::Rect best = asCvRect(listedBoxes(listed).at(0));
  const cv::Mat drawn = cv::imread((folder / "d/a.png").string());
  const cv::Vec3b colour =
      listed["detections"][0]["label"] == "cat" ? cv::Vec3b(0, 255, 0) : cv::Vec3b(0, 170, 255);
  CHECK(drawn.at<cv::Vec3b>(best.y + best.height / 2, best.x) == colour);
  const cv::Mat caption = drawn({std::min(best.x, 280), best.y >= 14 ? best.y - 12 : best.br().y, 40, 12});
  cv::Mat ground, letters;
  cv::inRange(caption, colour, colour, ground);
  cv::inRange(caption, cv::Scalar::all(0), cv::Scalar::all(90), letters);
  CHECK(cv::countNonZero(ground) > 150);
  CHECK(cv::countNonZero(letters) > 30);
}

TEST_CASE("detect-objects writes its drawn pictures as a video, at the pace of the input") {
  DetectorWorkspace folder({"cat", "dog"});
  folder.video("clip.avi", 7);
  folder.colourPicture("odd.png", {191, 127});
  for (const std::string name : {"out/a.mp4", "a.MOV", "a.avi"}) {
    CAPTURE(name);
    folder.detect("clip.avi odd.png --frame-step 2 --draw d --video " + name);
    cv::VideoCapture video((folder / name).string(), cv::CAP_FFMPEG);
    CHECK(video.get(cv::CAP_PROP_FPS) == 5);
    std::vector<cv::Mat> frames;
    while (video.grab()) video.retrieve(frames.emplace_back());
    REQUIRE(frames.size() == 5);
    for (int i = 0; i < 4; ++i) {
      const cv::Mat drawn = cv::imread((folder / fmt::format("d/clip.frames/{:06}.jpg", 2 * i)).string());
      CHECK(cv::PSNR(asGrey(frames[i]), asGrey(drawn)) > 25);
    }
  }
  folder.detect("odd.png --video out/a.mp4");
  CHECK(cv::VideoCapture((folder / "out/a.mp4").string()).get(cv::CAP_PROP_FRAME_WIDTH) == 192);
  CHECK(std::distance(fs::directory_iterator(folder / "out"), {}) == 1);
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
