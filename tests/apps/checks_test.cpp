#include <nlohmann/json.hpp>

#include "features/base/files.hpp"
#include "features/base/opencv_geometry.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/feature_checks.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/checks/copy_match.hpp"
#include "trainer/checks/hog_training.hpp"
#include "trainer/checks/robustness.hpp"

namespace cascade::test {

TEST_CASE("The robustness check counts what OpenCV finds in images that OpenCV filters", "[long]") {
  const Scenes scenes;
  const auto model = scenes.figures("--model model --truth truth.dat --robustness")["models"][0];
  const auto& changes = model["robustness"]["changes"];
  REQUIRE(changes.size() == degradations.size());
  CHECK(changes[0]["hits"] == model["hits"]);
  OpenCvDetector openCv(scenes / "model/cascade.xml");
  for (size_t i = 0; i < degradations.size(); ++i) {
    CHECK(std::abs(cv::sum(degradations[i].kernel())[0] - 1) < 1e-5);
    size_t boxes = 0;
    for (const cv::Mat& image : scenes.images) {
      cv::Mat changed;
      cv::filter2D(image, changed, -1, degradations[i].kernel());
      boxes += openCv.detect(changed).size();
    }
    CHECK(changes[i]["hits"].get<size_t>() + changes[i]["false_positives"].get<size_t>() == boxes);
  }
  CHECK(model["robustness"]["sharpness"]["found"]["objects"] == model["hits"]);

  put(scenes / "small.dat", "scenes/0.png 2 5 5 11 11 50 50 12 12\n");
  const auto spreads =
      scenes.figures("--model model --truth small.dat --robustness")["models"][0]["robustness"]["sharpness"];
  CHECK(spreads["found"]["objects"].get<int>() + spreads["missed"]["objects"].get<int>() == 1);

  cv::Mat soft;
  cv::blur(scenes.images[0], soft, {7, 7});
  const Rect box{40, 40, 30, 30};
  const double sharpness = sharpnessOf(scenes.images[0], box, {24, 24});
  CHECK(sharpnessOf(soft, box, {24, 24}) < sharpness / 2);
  CHECK(std::abs(sharpnessOf(scenes.images[0] / 2, box, {24, 24}) / sharpness - 1) < 0.1);
}

TEST_CASE("The SVM puts its margin on two points") {
  const std::vector<float> weights = fitLinearSvm(cv::Mat1f({1, 2}, {3, 0}), cv::Mat1f({1, 2}, {1, 0}), 100);
  CHECK(cv::norm(weights, std::vector<float>{1, 0, -2}) < 0.05);
}

TEST_CASE("The HOG check finds unlabelled objects, and its model runs in OpenCV and loads again", "[long]") {
  const Scenes scenes;
  put(scenes / "partial.dat", "scenes/0.png 0\n" + scenes.truth.substr(scenes.truth.find('\n') + 1));
  const std::string measure = "--model model --truth partial.dat ";
  const auto trained =
      scenes.figures(measure + "--hog --positives positives.vec --negatives bg.txt --save-hog hog.xml");
  CHECK(trained["images"] == 4);
  CHECK(trained["hog"]["average_precision"] > 0.3);
  const auto& reranked = trained["models"][0]["hog"];
  CHECK(reranked["after"]["hits"] >= reranked["before"]["hits"]);
  REQUIRE(reranked["likely_unlabelled"].size() >= 6);
  CHECK(reranked["likely_unlabelled"][0]["image"] == "scenes/0.png");

  const auto loaded = scenes.figures(measure + "--hog-model hog.xml --threads 1");
  CHECK((loaded["hog"] == trained["hog"] && loaded["models"][0]["hog"] == reranked));
  const auto listed =
      nlohmann::json::parse(scenes.run("detect-objects --model hog.xml scenes/1.png --format json").output);
  CHECK(!listed[0]["detections"].empty());
  CHECK(listed[0]["detections"].size() == OpenCvHog(scenes / "hog.xml").detect(scenes.images[1]).size());

  for (const auto& [words, message] :
       {std::pair("--hog", "needs --positives"),
        {"--positives positives.vec", "add --hog"},
        {"--hog-model hog.xml --json hog.xml", "would be overwritten"},
        {"--positives positives.vec --negatives bg.txt --save-hog bg/3.png", "would be overwritten"},
        {"--positives positives.vec --negatives bg.txt --save-hog model/stage0.xml", "would be overwritten"},
        {"--positives truth.dat --save-hog scenes/1.png", "HOG is trained on 4 of the test images"},
        {"--hog-model model/cascade.xml", "winSize is missing"}}) {
    const ProcessResult result = scenes.run("validate-cascade " + measure + words);
    CHECK(result.exitCode != 0);
    CHECK_CONTAINS(result.errors, message);
  }
}

TEST_CASE("The leakage check finds changed copies, and no others", "[long]") {
  requireSurf();
  const Scenes scenes;
  const std::vector<cv::Mat>& images = scenes.images;
  cv::Mat turned;
  cv::Mat mirrored;
  cv::warpAffine(images[0], turned, cv::getRotationMatrix2D({160, 120}, 25, 1.2), images[0].size());
  cv::flip(images[2], mirrored, 1);
  put(scenes / "bg/<b>turned.jpg", turned);
  put(scenes / "bg/cropped.jpg", resized(images[1](cv::Rect(60, 30, 220, 170)), {416, 416}));
  put(scenes / "bg/mirrored.png", mirrored);
  put(scenes / "bg/plain.png", cv::Mat1b(50, 50, 7));
  put(scenes / "bg/broken.png", "no picture");
  const auto figures = scenes.figures("--model model --truth truth.dat --leakage bg --report report.html");
  const auto& leakage = figures["leakage"];
  CHECK((leakage["training_images"] == 28 && leakage["plain_training_images"] == 1 &&
         leakage["unreadable"].size() == 1));
  REQUIRE(leakage["copies"].size() == 3);
  for (int i = 0; const std::string name : {"bg/<b>turned.jpg", "bg/cropped.jpg", "bg/mirrored.png"}) {
    const auto& copy = leakage["copies"][i];
    CHECK((copy["test"] == fmt::format("scenes/{}.png", i) && copy["training"] == name &&
           copy["mirrored"] == (i == 2)));
    ++i;
  }
  CHECK(std::abs(leakage["copies"][1]["share"].get<double>() - 220. * 170 / 320 / 240) < 0.02);
  put(scenes / "last.dat", scenes.truth.substr(scenes.truth.find("scenes/3")));
  CHECK(figures["models"][0]["without_copies"]["average_precision"] ==
        scenes.figures("--model model --truth last.dat")["models"][0]["average_precision"]);
  CHECK_CONTAINS(readFile(scenes / "report.html"), "bg/&lt;b&gt;turned.jpg");
}

TEST_CASE("Filled corners and a caption hide no copy, and a shared logo makes none") {
  requireSurf();
  Surf surf(surfForCopies());
  cv::RNG random(21);
  const cv::Mat original = drawClutter({400, 300}, random);
  for (const int fill : {0, 255}) {
    cv::Mat copy;
    cv::warpAffine(original(cv::Rect(40, 30, 320, 240)), copy, cv::getRotationMatrix2D({160, 120}, 30, 1),
                   {320, 240}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, fill);
    cv::putText(copy, "a caption", {60, 200}, cv::FONT_HERSHEY_SIMPLEX, 1.2, 255 - fill, 3);
    CHECK(matchCopies({copy, surf}, {original, surf}));
  }
  const cv::Mat other = drawClutter({400, 300}, random);
  const cv::Rect logo(10, 10, 200, 150);
  original(logo).copyTo(other(logo));
  CHECK(!matchCopies({other, surf}, {original, surf}));
}

TEST_CASE("train-cascade runs the checks after training, and the model stays the same", "[long]") {
  requireSurf();
  const Scenes scenes;
  const std::string flags = std::string(Scenes::flags) + " --validate truth.dat ";
  CHECK(scenes.train("checked", flags + "--leakage nowhere").exitCode == 1);
  CHECK_CONTAINS(scenes.train("checked", flags + "--save-hog checked/stage0.xml").errors,
                 "must have \"hog\"");
  CHECK_CONTAINS(scenes.train("checked", "--robustness").errors, "need --validate");
  CHECK(!isThere(scenes / "checked/stage0.xml"));
  const ProcessResult result =
      scenes.train("checked", flags + "--robustness --save-hog checked/hog.xml --leakage scenes/2.png");
  CHECK(readFile(scenes / "checked/cascade.xml") == readFile(scenes / "model/cascade.xml"));
  CHECK(!HogModel::load(scenes / "checked/hog.xml").weights.empty());
  for (const std::string part : {"defocused, radius 5", "HOG alone", "1 of the 4 test images match"}) {
    CHECK_CONTAINS(result.output, part);
    CHECK_CONTAINS(readFile(scenes / "checked/cascade-report.html"), part);
  }
}

}  // namespace cascade::test
