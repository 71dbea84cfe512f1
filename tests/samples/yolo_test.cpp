#include "samples/dataset/boxes.hpp"
#include "samples/formats/yolo_settings.hpp"
#include "tests/support/exports.hpp"

namespace cascade::test {
namespace {

/// In a picture of 200×120.
std::string pixelsOfYoloLines(const std::string& lines, const std::string& settings = "") {
  Export inputs({{"a.txt", lines}, {"data.yaml", settings}});
  inputs.picture("a.png", {200, 120});
  std::string boxes;
  const std::string error = errorOf([&] {
    for (Findings findings; const auto& [box, origin, label] :
                            trainingBoxes(inputs.read(".").entries.at(0), {200, 120}, findings))
      boxes += fmt::format("{} {} {} {};", box.x, box.y, box.width, box.height);
  });
  return error + boxes;
}

std::string labelOfClass(int number, std::map<std::string, std::string> files,
                         const std::string& name = ".") {
  files.insert({{"images/a.png", ""}, {"labels/a.txt", fmt::format("{} 0.5 0.5 0.2 0.2", number)}});
  const Export inputs(files);
  std::string label;
  const std::string error = errorOf([&] { label = inputs.read(name).entries.at(0).objects.at(0).label; });
  return error + label;
}

}  // namespace

TEST_CASE("A YOLO box with keypoints after it is that box") {
  const std::string box = "0 0.35 0.416667 0.3 0.333333 ";
  for (const char* keypoints :
       {"0.27 0.35 0.43 0.35 0.35 0.42 0.29 0.5 0.41 0.5", "-1 -1 -1 -1 -1 -1 -1 -1 -1 -1",
        "0.27 0.35 2 0.43 0.35 2", "0.27 0.35 1 0.43 0.35 1", "0.27 0.35 2 0.0 0.0 0 0.3 0.5 2",
        "0.27 0.35 2.000000", "0.27 0.35 0.9", "0 0 0 0 0 0", "0.87", "0.91 1", "0.91 17",
        "0.27 0.35 0.98 0.43 0.35 0.97 0.35 0.42 0.9 0.29 0.5 0.8"}) {
    CAPTURE(keypoints);
    CHECK(pixelsOfYoloLines(box + keypoints) == "40 30 60 40;");
  }
}

TEST_CASE("Where long YOLO lines can be read both ways, the data.yaml must say which") {
  const std::string either = "0 0.35 0.416667 0.3 0.333333 0.42 0.3";
  CHECK_CONTAINS(pixelsOfYoloLines(either),
                 "a.txt, line 1: this set's long lines can be polygons, or boxes with keypoints");
  CHECK(pixelsOfYoloLines(either, "kpt_shape: [1, 2]") == "40 30 60 40;");
  CHECK(pixelsOfYoloLines(either, "task: pose") == "40 30 60 40;");
  CHECK(pixelsOfYoloLines(either, "task: segment\nnames: [cat]") == "60 36 24 14;");
  CHECK(pixelsOfYoloLines(either + "\n0 0.2 0.25 0.5 0.25 0.5 0.5 0.2 0.5") == "60 36 24 14;40 30 60 30;");
  CHECK(pixelsOfYoloLines("0 0.4 0.4 0.5 0.4 0.5 0.5 0.4 0.5") == "80 48 20 12;");
}

TEST_CASE("Random sets of polygons and of keypoints are never taken for each other") {
  cv::RNG random(8);
  size_t undecided = 0;
  for (int round = 0; round < 600; ++round) {
    const bool arePolygons = round % 2 == 0;
    const int points = random.uniform(arePolygons ? 3 : 1, 18);
    std::vector<std::vector<double>> lines(random.uniform(10, 40));
    for (std::vector<double>& line : lines) {
      const cv::Point2d size(random.uniform(0.05, 0.5), random.uniform(0.05, 0.5));
      const cv::Point2d centre(random.uniform(size.x / 2, 1 - size.x / 2),
                               random.uniform(size.y / 2, 1 - size.y / 2));
      if (!arePolygons) line = {centre.x, centre.y, size.x, size.y};
      const double first = random.uniform(0., 2 * CV_PI);
      for (int i = 0; i < points; ++i) {
        const double angle = arePolygons ? first + 2 * CV_PI * i / points : random.uniform(0., 2 * CV_PI);
        const double reach = random.uniform(arePolygons ? 0.3 : 0., 0.5);
        line.insert(line.end(), {centre.x + reach * size.x * std::cos(angle),
                                 centre.y + reach * size.y * std::sin(angle)});
      }
    }
    const std::optional<LongLines> kind = kindOfLongLines(lines);
    CAPTURE(round, points);
    CHECK(kind != (arePolygons ? LongLines::boxesWithKeypoints : LongLines::polygons));
    undecided += kind ? 0 : 1;
  }
  CHECK(undecided < 12);
}

TEST_CASE("Every line of a file of names is a class, in its place") {
  for (const char* file : {"labels/classes.txt", "obj.names", "classes.txt"}) {
    const std::map<std::string, std::string> files{{file, "#1 cat\r\n\r\ndog\r\n\r\n"}};
    CHECK(labelOfClass(0, files) == "#1 cat");
    CHECK(labelOfClass(1, files) == "1");
    CHECK(labelOfClass(2, files) == "dog");
    CHECK_CONTAINS(labelOfClass(15, files), "a.txt, line 1: there is no class 15 in ");
    CHECK_CONTAINS(labelOfClass(15, files), std::string(file) + ", which names 3");
  }
  const std::string notes =
      R"({"categories": [{"id": 0, "name": "cat"}, {"id": 2, "name": "dog"}], "info": {"contributor": "Label Studio"}})";
  CHECK(labelOfClass(2, {{"classes.txt", "cat\ndog"}, {"notes.json", notes}}) == "dog");
}

TEST_CASE("The classes' names come from the file that is named, or it is an error") {
  for (const std::string splits : {"", "train: images\n"}) {
    std::map<std::string, std::string> files{{"a.yaml", splits + "names: [cat, dog]"},
                                             {"b.yaml", splits + "names: [dog, cat]"}};
    CHECK(labelOfClass(0, files, "a.yaml") == "cat");
    CHECK(labelOfClass(0, files, "b.yaml") == "dog");
    CHECK_CONTAINS(labelOfClass(0, files), "a.yaml and ");
    files["data.yaml"] = splits + "names: {0: '#1', 1: cow}";
    CHECK(labelOfClass(0, files) == "#1");
    CHECK(labelOfClass(0, files, "b.yaml") == "dog");
  }
  const std::map<std::string, std::string> darknet{
      {"obj.data", "names = cfg/pets.names"}, {"cfg/pets.names", "cat"}, {"coco.names", "person"}};
  for (const char* name : {".", "obj.data"}) CHECK(labelOfClass(0, darknet, name) == "cat");
  CHECK_CONTAINS(labelOfClass(0, {{"obj.data", "\nnames = gone.names"}}),
                 "obj.data, line 2: there is no file of names");
}

}  // namespace cascade::test
