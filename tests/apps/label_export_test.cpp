#include <nlohmann/json.hpp>
#include <opencv2/imgcodecs.hpp>
#include <set>

#include "features/base/text.hpp"
#include "samples/dataset/boxes.hpp"
#include "samples/io/image_file.hpp"
#include "tests/apps/detector_workspace.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

/// A picture's size and its boxes with their labels, in a form that any reading of it must share.
using LabelledBoxes = std::multiset<std::string>;

std::string boxWithLabel(cv::Rect box, const std::string& label) {
  return fmt::format(" [{} {} {} {} {}]", box.x, box.y, box.width, box.height, label);
}

LabelledBoxes boxesDetected(const DetectorWorkspace& folder, const std::string& operands) {
  LabelledBoxes pictures;
  for (const auto& entry : nlohmann::json::parse(folder.detect(operands + " --format json").output)) {
    std::string line = fmt::format("{}x{}", entry["width"].get<int>(), entry["height"].get<int>());
    for (const auto& found : entry["detections"])
      line += boxWithLabel({found["x"], found["y"], found["width"], found["height"]}, found["label"]);
    pictures.insert(line);
  }
  return pictures;
}

LabelledBoxes boxesReadFrom(const fs::path& path, const ReadOptions& options = {}) {
  const ImageSet set = readDataset({{path}, options}, Purpose::objects, {.takesSeveralClasses = true});
  Findings findings = set.findings;
  LabelledBoxes pictures;
  for (const ImageEntry& entry : set.entries) {
    const cv::Size size = decodeEntry(entry, findings).size();
    std::string line = fmt::format("{}x{}", size.width, size.height);
    for (const PlacedBox& placed : trainingBoxes(entry, size, findings))
      line += boxWithLabel(placed.box, placed.label);
    pictures.insert(line);
  }
  CHECK(summaryOf(findings).empty());
  return pictures;
}

const std::vector<std::string> awkwardLabels{"<a> & \"b\": #1, c", "no", "Äpfel 🍎", "=1+1", "007"};

/// In photos/. Every size differs, so that no picture can pass with another's labels.
void putAwkwardPictures(DetectorWorkspace& folder) {
  int width = 70;
  for (const char* name : {"a/0001.png", "b/0001.png", "b/deep/0001.jpg", "with space.PNG", "<x> & 'y'.jpeg",
                           "über.bmp", "a.b.c.png", "=1.png", "test.jpg", "train.png", "val.png"})
    folder.colourPicture(std::string("photos/") + name, {++width, 60});
  folder.colourPicture("photos/too small for a box.png", {9, 9});
  folder.text("photos/portrait.jpg", portraitJpeg(folder.colourPicture("flat.png", {90, 50})));
}

}  // namespace

TEST_CASE("A data set that detect-objects writes reads back to the same pictures, boxes and labels") {
  DetectorWorkspace folder(awkwardLabels);
  putAwkwardPictures(folder);
  int width = 100;
  for (const char* name : {"a/0001.jpg", "classes.png", "params.png", "line\nbreak.png", "back\\slash.png",
                           "caf\xE9.png", " padded .png", "#1.png", "clip_000002.png"})
    folder.colourPicture(std::string("photos/") + name, {++width, 60});
  folder.video("photos/clip.avi", 5);
  const LabelledBoxes expected = boxesDetected(folder, "photos --frame-step 2");
  REQUIRE(expected.size() == 25);
  CHECK(expected.contains("9x9"));
  const std::string all = fmt::to_string(fmt::join(expected, ""));
  CHECK(std::ranges::count_if(awkwardLabels,
                              [&](const std::string& label) { return contains(all, label + "]"); }) >= 4);

  for (const std::string format : {"coco", "voc", "yolo"}) {
    CAPTURE(format);
    const std::string command = fmt::format("photos --frame-step 2 --format {0} --output {0}", format);
    folder.detect(command);
    CHECK(boxesReadFrom(folder / format) == expected);
    folder.detect(command + " --threads 1");
    CHECK(boxesReadFrom(folder / format) == expected);
  }
  CHECK(boxesReadFrom(folder / "yolo/data.yaml") == expected);
  CHECK(readFile(folder / "yolo/images/test.jpg") == readFile(folder / "photos/test.jpg"));
  // A tool that ignores EXIF must see it upright too.
  CHECK(cv::imread((folder / "voc/JPEGImages/portrait.jpg").string(), cv::IMREAD_UNCHANGED).size() ==
        cv::Size(50, 90));
  CHECK(isFile(folder / "coco/images/clip_000004.jpg"));
}

TEST_CASE("Labels alone read back too, beside their pictures or in a folder of their own") {
  for (const auto& [words, readBack] : std::vector<std::pair<std::string, std::string>>{
           {"coco --output lists/found.json", "lists/found.json"},
           {"voc --labels-only --output photos", "photos"},
           {"yolo --labels-only --output photos", "photos"},
           {"voc --labels-only --output labels", "."},
           {"yolo --labels-only --output labels", "."}}) {
    CAPTURE(words);
    DetectorWorkspace folder(awkwardLabels);
    putAwkwardPictures(folder);
    const LabelledBoxes expected = boxesDetected(folder, "photos");
    folder.detect("photos --format " + words);
    fs::remove_all(folder / "model");
    fs::remove(folder / "flat.png");
    CHECK(boxesReadFrom(folder / readBack) == expected);
  }
}

TEST_CASE("detect-objects replaces no label of the user's, even an empty one, without --overwrite") {
  DetectorWorkspace folder({"cat", "dog"});
  folder.colourPicture("photos/a.png");
  folder.colourPicture("photos/b.png");
  folder.video("clip.avi", 3);
  for (const auto& [words, file] : std::vector<std::pair<std::string, std::string>>{
           {"--format yolo --output yolo", "yolo/labels/b.txt"},
           {"clip.avi --format yolo --output frames", "frames/labels/clip_000002.txt"},
           {"--format voc --output voc", "voc/Annotations/b.xml"},
           {"--format voc --output copies", "copies/JPEGImages/b.png"},
           {"--format coco --output coco", "coco/annotations/instances_default.json"},
           {"--format coco --output found.json", "found.json"},
           {"--format yolo --labels-only --output photos", "photos/b.txt"}}) {
    CAPTURE(words);
    folder.detect("photos " + words);
    const std::string written = readFile(folder / file);
    const std::string correction = hasExtension(file, ".png") ? "another picture" : "";
    folder.text(file, correction);
    const auto before = folder.contents();
    const ProcessResult refused = folder.run("detect-objects --model model photos --min-score 0.9 " + words);
    CHECK(refused.exitCode == 2);
    CHECK_CONTAINS(refused.errors, file);
    CHECK(folder.contents() == before);
    folder.detect("photos --overwrite " + words);
    CHECK(readFile(folder / file) == written);
  }
}

TEST_CASE("New YOLO labels take the numbers that the data set has for its classes") {
  DetectorWorkspace folder({"cat", "dog"});
  folder.colourPicture("set/images/train/new.png");
  const std::string settings = "train: images/train\r\nval: images/train\r\nnames: [bird, dog, cat]\r\n";
  folder.text("set/data.yaml", settings);
  const std::string command = "set/images --format yolo --labels-only --output set/labels";
  folder.detect(command);
  CHECK(boxesReadFrom(folder / "set") == boxesDetected(folder, "set/images"));
  CHECK(readFile(folder / "set/data.yaml") == settings);
  CHECK(readFile(folder / "set/labels/classes.txt") == "bird\ndog\ncat\n");

  fs::remove_all(folder / "set/labels");
  folder.text("set/data.yaml", "names: [bird, dog]");
  CHECK_CONTAINS(folder.run("detect-objects --model model --overwrite " + command).errors, "has no \"cat\"");
}

TEST_CASE("detect-objects refuses labels that it cannot place") {
  DetectorWorkspace folder({"cat"});
  for (const char* name : {"photos/a.png", "photos/a.jpg", "set/images/b.png", "odd/classes.png"})
    folder.colourPicture(name);
  folder.video("clip.avi", 1);
  folder.text("set/images/b.txt", "b.png\n");
  const auto before = folder.contents();
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"photos --format voc", "--output must name a folder"},
           {"photos --labels-only", "is for --format coco, voc or yolo"},
           {"photos --format yolo --output photos", "add --labels-only"},
           {"set/images --format yolo --output set --overwrite", "add --labels-only"},
           {"photos --format voc --output x --labels-only", "would share x/a.xml"},
           {"odd --format yolo --output odd --labels-only", "another kind of file"},
           {"set/images/b.txt --format yolo --output set --labels-only --overwrite", "is an input"},
           {"clip.avi --format coco", "cannot name the frames"},
           {"photos --format coco --output x --draw x/images", "other folders"},
           {"photos --video x.gif", ".mp4, .mov or .avi"},
           {"clip.avi --video clip.avi --overwrite", "is an input"},
           {"photos --video clip.avi", "was not written as a video"}}) {
    const ProcessResult result = folder.run("detect-objects --model model " + words);
    CHECK_CONTAINS(result.errors, message);
    CHECK(result.exitCode == 2);
  }
  CHECK(folder.contents() == before);
}

}  // namespace cascade::test
