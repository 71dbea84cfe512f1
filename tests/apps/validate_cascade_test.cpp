#include <nlohmann/json.hpp>
#include <opencv2/videoio.hpp>
#include <pugixml.hpp>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/detector_checks.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/scenes.hpp"

namespace cascade::test {

TEST_CASE("validate-cascade counts the boxes that OpenCV gives at each minNeighbors and length", "[long]") {
  const Scenes scenes;
  const auto figures = scenes.figures("--model model --truth truth.dat");
  CHECK((figures["images"] == 4 && figures["objects"] == 48));
  const auto& model = figures["models"][0];
  CHECK(model["recall"] > 0.5);
  OpenCvDetector openCv(scenes / "model/cascade.xml");
  for (const auto& row : model["by_min_neighbors"]) {
    size_t boxes = 0;
    for (const cv::Mat& image : scenes.images) boxes += openCv.detect(image, row["min_neighbors"]).size();
    CHECK(row["hits"].get<size_t>() + row["false_positives"].get<size_t>() == boxes);
  }
  int misses = 0;
  for (const auto& count : model["misses"]) misses += count.get<int>();
  CHECK(model["hits"] == 48 - misses);
  CHECK(model["opencv"]["width"] == 320);

  const size_t shorter = model["stages"].size() - 1;
  REQUIRE(
      runIn(scenes.path(), fmt::format("convert-cascade model short.xml --stages {}", shorter)).exitCode ==
      0);
  CHECK(scenes.figures("--model short.xml --truth truth.dat")["models"][0]["mean_recall"] ==
        model["stages"][shorter - 1]["mean_recall"]);
  CHECK(model["stages"][0]["mean_recall"].is_null());
}

TEST_CASE("validate-cascade measures a HOG model by OpenCV's boxes, and ranks them by the SVM's score") {
  const ScratchFolder folder;
  cv::RNG random(3);
  const OpenCvHog openCv(peopleDetector());
  HogSearch search{.hitThreshold = -1.5, .groupThreshold = 1};
  std::vector<cv::Mat> images(3);
  std::string truth;
  std::multimap<double, bool, std::greater<>> ranked;
  for (int i = 0; cv::Mat& image : images) {
    image = drawClutter({240, 260}, random);
    put(folder / fmt::format("{}.png", i), image);
    // The object of each picture is the box with the lowest score.
    const std::vector<HogDetection> found = openCv.detect(image, search);
    REQUIRE(found.size() > 1);
    const HogDetection worst = std::ranges::min(found, {}, &HogDetection::score);
    for (const HogDetection& each : found) ranked.emplace(each.score, each == worst);
    truth += fmt::format("{}.png 1 {} {} {} {}\n", i++, worst.box.x, worst.box.y, worst.box.width,
                         worst.box.height);
  }
  put(folder / "truth.dat", truth);
  const std::string command =
      "validate-cascade --truth truth.dat --iou 1 --json out.json --model hog:people ";
  const ProcessResult result =
      runIn(folder.path(), command + "--hit-threshold -1.5 --report out.html --robustness");
  CAPTURE(result.errors);
  REQUIRE(result.exitCode == 0);
  CHECK_CONTAINS(result.output, "minNeighbors 2 and scale factor 1.05");
  const auto model = nlohmann::json::parse(readFile(folder / "out.json"))["models"][0];
  CHECK(model["stages"].is_null());
  for (const auto& row : model["by_min_neighbors"]) {
    search.groupThreshold = row["min_neighbors"];
    if (search.groupThreshold > 6) break;
    size_t boxes = 0;
    for (const cv::Mat& image : images) boxes += openCv.detect(image, search).size();
    CHECK(row["hits"].get<size_t>() + row["false_positives"].get<size_t>() == boxes);
  }
  REQUIRE(model["curve"].size() == ranked.size());
  for (int i = 0, hits = 0; const auto& [score, isObject] : ranked) {
    CHECK(std::abs(model["curve"][i]["score"].get<double>() - score) < 1e-4);
    CHECK(model["curve"][i++]["hits"] == (hits += isObject ? 1 : 0));
  }
}

TEST_CASE("A cascade and a HOG model are compared in one pass") {
  const Scenes scenes;
  const auto both = scenes.figures("--model model hog:daimler --truth truth.dat --hit-threshold 1");
  CHECK(both["models"][0]["curve"] ==
        scenes.figures("--model model --truth truth.dat")["models"][0]["curve"]);
  CHECK(both["comparisons"][0]["low"] > 0);
  CHECK_CONTAINS(scenes.run("validate-cascade --model model --truth truth.dat --levels 2").errors,
                 "--levels is for HOG models, and model is none");
}

TEST_CASE("validate-cascade leaves out what it cannot read, and counts all boxes on negatives as wrong",
          "[long]") {
  const Scenes scenes;
  const auto clean = scenes.figures("--model model --truth truth.dat")["models"][0];
  put(scenes / "whole.jpg", scenes.images[0]);
  put(scenes / "half.jpg", readFile(scenes / "whole.jpg").substr(0, 3000));
  put(scenes / "broken.png", "not a picture");
  put(scenes / "flawed.dat", scenes.truth + "broken.png 1 0 0 30 30\nhalf.jpg 1 0 0 30 30\nmissing.png 0\n");
  const auto flawed = scenes.figures("--model model --truth flawed.dat");
  CHECK((flawed["images"] == 4 && flawed["unreadable"].size() == 3));
  CHECK(flawed["models"][0]["curve"] == clean["curve"]);
  const ProcessResult gated = scenes.run("validate-cascade --model model --truth flawed.dat --min-recall 0");
  CHECK_CONTAINS(gated.output, "Unreadable, and left out of all figures: 3");
  CHECK(gated.exitCode == 3);

  std::filesystem::copy(scenes / "scenes", scenes / "unlisted");
  const auto both = scenes.figures("--model model --truth truth.dat --negatives unlisted")["models"][0];
  CHECK(both["hits"] == clean["hits"]);
  CHECK(both["false_positives"] == 2 * clean["false_positives"].get<int>() + clean["hits"].get<int>());
  // The list beside this folder says where its objects are, and finding those is no mistake.
  const auto listed = scenes.figures("--model model --truth truth.dat --negatives scenes")["models"][0];
  CHECK(listed["false_positives"] <= 2 * clean["false_positives"].get<int>());

  put(scenes / "none.dat", "scenes/0.png 0\n");
  CHECK_CONTAINS(scenes.run("validate-cascade --model model --truth none.dat").errors,
                 "no object to validate on");
}

TEST_CASE("An object that is found with too small an overlap is not blamed on a stage") {
  const Scenes scenes;
  const auto loose = scenes.figures("--model model --truth truth.dat")["models"][0];
  const auto strict = scenes.figures("--model model --truth truth.dat --iou 0.99")["models"][0];
  REQUIRE(strict["hits"] < loose["hits"]);
  CHECK(strict["misses"]["poor_box"] >= loose["hits"].get<int>() - strict["hits"].get<int>());
}

TEST_CASE("validate-cascade takes the held-out splits of an export") {
  const Scenes scenes;
  for (const auto& [name, lines] : {std::pair("train/a", 1), {"valid/b", 2}, {"test/c", 4}}) {
    put(scenes / fmt::format("set/{}.png", name), scenes.images[0]);
    std::string labels;
    for (int i = 1; i <= lines; ++i) labels += fmt::format("0 0.{} 0.5 0.1 0.1\n1 0.5 0.2 0.1 0.1\n", 2 * i);
    put(scenes / fmt::format("set/{}.txt", name), labels);
  }
  CHECK(scenes.figures("--model model --truth set --class 0")["objects"] == 6);
  CHECK(scenes.figures("--model model --truth set/train --class 0")["objects"] == 1);
  CHECK(scenes.run("validate-cascade --model model --truth set").exitCode == 2);
}

TEST_CASE("A true box counts once, however often it is listed") {
  const Scenes scenes;
  const auto twice = scenes.figures("--model model --truth truth.dat truth.dat");
  CHECK((twice["images"] == 4 && twice["objects"] == 48 && twice["skipped_boxes"].size() == 48));
  CHECK(twice["models"][0]["curve"] ==
        scenes.figures("--model model --truth truth.dat")["models"][0]["curve"]);
}

TEST_CASE("No gate passes while a labelled image or the end of a video is missing", "[long]") {
  const Scenes scenes;
  put(scenes / "set/images/a.png", scenes.images[0]);
  put(scenes / "set/labels/a.txt", "0 0.5 0.5 0.1 0.1\n");
  put(scenes / "set/labels/notes.txt", "labelled on 3 May, in 2 hours\n");
  const std::string gate = "validate-cascade --model model --min-recall 0 --truth ";
  CHECK(scenes.run(gate + "set").exitCode == 0);
  put(scenes / "set/labels/b.txt", "0 0.5 0.5 0.1 0.1\n");
  for (const char* folder : {"set", "set/images"}) {
    const ProcessResult result = scenes.run(gate + folder);
    CHECK_CONTAINS(result.output, "b.txt (not found)");
    CHECK(result.exitCode == 3);
  }

  cv::VideoWriter writer((scenes / "whole.avi").string(), cv::VideoWriter::fourcc('M', 'J', 'P', 'G'), 10,
                         scenes.images[0].size(), false);
  for (int i = 0; i < 20; ++i) writer.write(scenes.images[0]);
  writer.release();
  const std::string video = readFile(scenes / "whole.avi");
  put(scenes / "half.avi", video.substr(0, video.size() / 2));
  CHECK(scenes.run(gate + "truth.dat --negatives whole.avi").exitCode == 0);
  CHECK(scenes.run(gate + "truth.dat --negatives half.avi").exitCode == 3);
}

TEST_CASE("validate-cascade writes over no annotation") {
  const Scenes scenes;
  const std::map<std::string, std::string> files{
      {"yolo/a.txt", "0 0.5 0.5 0.1 0.1\n"},
      {"yolo/classes.txt", "face\n"},
      {"voc/a.xml", "<annotation><filename>a.png</filename></annotation>"},
      {"coco/all.json",
       R"({"images": [{"id": 1, "file_name": "a.png"}], "annotations": [], "categories": []})"}};
  for (const auto& [name, text] : files) put(scenes / name, text);
  for (const auto& [name, text] : files) {
    const std::string folder = name.substr(0, name.find('/'));
    put(scenes / folder / "a.png", scenes.images[0]);
    for (const char* use : {"--truth", "--truth truth.dat --negatives"}) {
      CHECK_CONTAINS(
          scenes.run(fmt::format("validate-cascade --model model {} {} --json {}", use, folder, name)).errors,
          "is an input");
    }
    CHECK(readFile(scenes / name) == text);
  }
}

TEST_CASE("validate-cascade's gates have an exit code of their own", "[long]") {
  const Scenes scenes;
  REQUIRE(runIn(scenes.path(), "convert-cascade model weak.xml --stages 2").exitCode == 0);
  const auto exitCode = [&](const std::string& words) {
    return scenes.run("validate-cascade --truth truth.dat --quiet " + words).exitCode;
  };
  const auto model = scenes.figures("--model model --truth truth.dat --negatives scenes/0.png")["models"][0];
  const double recall = model["recall"];
  const double wrong = model["false_positives_per_image"];
  const std::string gated = "--model model --negatives scenes/0.png ";
  CHECK(exitCode(gated + fmt::format("--min-recall {} --max-false-positives {}", recall, wrong)) == 0);
  CHECK(exitCode(gated + fmt::format("--max-false-positives {}", wrong - 0.01)) == 3);
  CHECK(exitCode("--model weak.xml --min-recall 0.9") == 3);
  CHECK(exitCode("--model model --no-worse-than weak.xml --min-recall 0.5") == 0);
  CHECK(exitCode("--model model --no-worse-than model") == 0);
  CHECK(exitCode("--model model weak.xml --no-worse-than model") == 3);
  CHECK(exitCode("--model model --min-recall 90") == 2);
  CHECK(exitCode("--model absent.xml --min-recall 0.5") == 1);
}

TEST_CASE("The report is one file, in which names stay text") {
  const Scenes scenes;
  const std::string name = "<script>\"a'&.png";
  put(scenes / name, scenes.images[0]);
  put(scenes / "<b>.xml", readFile(scenes / "model/cascade.xml"));
  put(scenes / "odd.dat", name + " 1 0 0 9 90\n");
  REQUIRE(
      scenes.run("validate-cascade --model <b>.xml model --truth odd.dat --report report.html").exitCode ==
      0);
  pugi::xml_document page;
  REQUIRE(page.load_file((scenes / "report.html").c_str()));
  CHECK(page.select_nodes("//script | //b | //link | //@*[name() = 'src' or name() = "
                          "'href'][not(starts-with(., 'data:') or starts-with(., '#'))]")
            .empty());
  CHECK(page.select_node("//h2").node().text().get() == std::string("<b>.xml"));
  CHECK(page.select_node("//figcaption/span").node().text().get() == name);
  CHECK(page.select_node("//figure/img/@alt").attribute().value() ==
        std::string("no window of its size and shape"));
  CHECK(page.select_nodes("//polyline").size() == 4);
  const auto stages = scenes.figures("--model model --truth odd.dat")["models"][0]["stages"];
  CHECK(page.select_nodes("(//details)[1]//svg").size() == stages[0]["trees"]);
  CHECK(page.select_nodes("//details").size() == 2 * stages.size());
}

TEST_CASE("Training with --validate reports each stage, and changes no model") {
  const Scenes scenes;
  const ProcessResult result = scenes.train("checked", std::string(Scenes::flags) + " --validate truth.dat");
  CHECK(readFile(scenes / "checked/cascade.xml") == readFile(scenes / "model/cascade.xml"));
  const auto model = scenes.figures("--model model --truth truth.dat")["models"][0];
  const std::vector<std::string> words = wordsOf(result.output);
  CHECK(std::ranges::count(words, "VALIDATION") == std::ssize(model["stages"]));
  CHECK_CONTAINS(result.output, "(before grouping)\n");
  CHECK_CONTAINS(result.output, fmt::format("per image    {:g} : {:g}\n", model["recall"].get<double>(),
                                            model["false_positives_per_image"].get<double>()));
  CHECK_CONTAINS(readFile(scenes / "checked/cascade-report.html"), "48 objects in 4 images");

  CHECK(scenes.train("checked", "--restart --validate absent.dat").exitCode == 1);
  CHECK(isFile(scenes / "checked/cascade.xml"));
  scenes.model("checked", "--restart -numStages 1");
  CHECK(!isThere(scenes / "checked/cascade-report.html"));
}

TEST_CASE("OpenCV's face cascades score on the faces test set as they do through OpenCV's Python module") {
  const ScratchFolder folder;
  const ProcessResult result =
      runIn(folder.path(), fmt::format("validate-cascade --model {} {} --truth {} --iou 0.3 --json out.json",
                                       shippedCascade("lbpcascade_frontalface").string(),
                                       shippedCascade("haarcascade_frontalface_alt2").string(),
                                       (dataFolder() / "faces/test.dat").string()));
  REQUIRE(result.exitCode == 0);
  const auto models = nlohmann::json::parse(readFile(folder / "out.json"))["models"];
  CHECK(fmt::format("{:.3f} {:.3f}", models[0]["mean_recall"].get<double>(),
                    models[1]["mean_recall"].get<double>()) == "0.754 0.886");
  CHECK_CONTAINS(result.output, "alt2.xml is better than");
}

}  // namespace cascade::test
