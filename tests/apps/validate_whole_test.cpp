
#include <pugixml.hpp>

#include "features/base/text.hpp"
#include "gpu/interface/train_cascade.hpp"
#include "tests/support/random_detector.hpp"
#include "tests/support/validating.hpp"

namespace cascade::test {
namespace {

/// An untrained detector of three classes in `model/`, and coloured pictures whose objects, in `truth.csv`,
/// are the boxes that it reports, with their labels in another letter case.
struct OwnBoxesAsTruth : Validating {
  static constexpr const char* head = "filename,class,xmin,ymin,xmax,ymax\n";

  OwnBoxesAsTruth() {
    cv::RNG random(26);
    modelWith(randomDetector(3, {"Red", "Green", "Blue"}, random)).save(*this / "model");
    const Detector detector(Model::load(*this / "model"), {.device = "cpu"});
    for (int i = 0; i < 3; ++i) {
      cv::Mat image;
      cv::merge(std::vector{drawClutter({90, 70}, random), drawClutter({90, 70}, random),
                            drawClutter({90, 70}, random)},
                image);
      put(*this / fmt::format("pictures/{}.png", i), image);
      allBoxes += detector.detect(image, {.minScore = 0}).size();
      for (const auto& [box, score, label, windows, weight] : detector.detect(image)) {
        const std::string place = fmt::format("{},{},{},{}\n", box.x, box.y, box.br().x, box.br().y);
        rows += fmt::format("pictures/{}.png,{},{}", i, lowerCase(label), place);
        unlabelledRows += fmt::format("pictures/{}.png,,{}", i, place);
        ++counts[lowerCase(label)];
        ++objects;
      }
    }
    REQUIRE((counts.size() == 3 && allBoxes > objects));
    text("truth.csv", head + rows);
  }

  std::string rows, unlabelledRows;
  std::map<std::string, size_t> counts;
  size_t objects = 0;
  size_t allBoxes = 0;
};

}  // namespace

TEST_CASE("validate-cascade measures the whole detector's own boxes, in colour and by class") {
  const OwnBoxesAsTruth own;
  const auto whole = own.models("--model model --truth truth.csv --iou 1 --robustness")[0];
  CHECK((whole["kind"] == "whole" && whole["min_score"] == 0.25));
  CHECK((whole["hits"] == own.objects && whole["false_positives"] == 0));
  CHECK(std::abs(whole["average_precision"].get<double>() - 1) < 1e-12);
  CHECK(std::abs(whole["coco_average_precision"].get<double>() - 1) < 1e-12);
  CHECK(whole["curve"].back()["false_positives"] == own.allBoxes - own.objects);
  CHECK(whole["robustness"]["changes"][0]["hits"] == own.objects);
  for (size_t i = 0; const auto& [label, count] : own.counts) {
    CHECK((whole["classes"][i]["label"] == label && whole["classes"][i]["hits"] == count));
    CHECK(whole["confusions"][i][i] == count);
    ++i;
  }

  const auto strict = own.models("--model model --truth truth.csv --iou 1 --min-score 0.6")[0];
  CHECK(strict["misses"]["low_score"] > 0);
  CHECK(strict["misses"]["low_score"].get<size_t>() + strict["hits"].get<size_t>() == own.objects);
  CHECK(strict["curve"] == whole["curve"]);
  CHECK(own.run("--model model --truth truth.csv --min-recall 1 --max-false-positives 0").exitCode == 0);
  CHECK(own.run("--model model --truth truth.csv --min-recall 1 --min-score 0.6").exitCode == 3);
}

TEST_CASE("The parts of a whole detector score as they do when each runs alone") {
  const OwnBoxesAsTruth own;
  own.text("plain.csv", own.head + own.unlabelledRows);
  const auto parts = own.models("--model model --truth truth.csv --iou 0.3")[0]["parts"];
  for (const auto& [part, flags] : {std::pair("cascade", "model/cascade.xml"),
                                    {"cascade", "model --min-neighbors 3"},
                                    {"scored_windows", "model --no-refiner"},
                                    {"whole", "model"}}) {
    CAPTURE(flags);
    const auto alone = own.models(fmt::format("--truth plain.csv --iou 0.3 --model {}", flags))[0];
    CHECK(alone["classes"].is_null());
    for (const char* key : {"average_precision", "coco_average_precision", "mean_recall"})
      CHECK(alone[key] == parts[part][key]);
  }
  CHECK(parts["scored_windows"]["most_recall"] > 0);
  CHECK(parts["first_look"]["most_recall"] > 0);
}

TEST_CASE("Labels count where both the truth and all models have them") {
  const OwnBoxesAsTruth own;
  const auto red = own.models("--model model --truth truth.csv --class RED")[0];
  CHECK((red["hits"] == own.counts.at("red") && red["false_positives"] == 0 && red["classes"].is_null()));
  CHECK_CONTAINS(own.refusal("--model model model/cascade.xml --truth truth.csv"), "Choose with --class");
  const auto mixed = own.models("--model model model/cascade.xml --truth truth.csv --class red --class blue");
  CHECK((mixed[0]["hits"] == own.counts.at("red") + own.counts.at("blue") && mixed[0]["classes"].is_null()));

  own.text("more.csv", own.head + own.rows + "pictures/0.png,violet,1,1,9,9\n");
  CHECK_CONTAINS(own.run("--model model --truth more.csv").errors, "never gives the labels violet");
  CHECK(std::abs(own.models("--model model --truth more.csv")[0]["average_precision"].get<double>() - 0.75) <
        1e-12);
  CHECK_CONTAINS(own.refusal("--model model --truth more.csv --class violet"),
                 "none of those to find: violet");
  own.text("part.csv", own.head + own.rows + "pictures/0.png,,1,1,9,9\n");
  CHECK_CONTAINS(own.refusal("--model model --truth part.csv"), "an object without a label");
}

TEST_CASE("What detect-objects writes with scores is scored as its model is") {
  const OwnBoxesAsTruth own;
  const std::vector<std::string> outputs{"out/a.csv", "out/a.json", "out/coco --format coco",
                                         "out/voc --format voc"};
  std::string results;
  for (const std::string& output : outputs) {
    const ProcessResult result = runIn(
        own.path(), "detect-objects --device cpu --model model pictures --min-score 0 --output " + output);
    CAPTURE(output, result.errors);
    REQUIRE(result.exitCode == 0);
    results += " " + wordsOf(output)[0];
  }
  const auto models =
      own.models("--model model --truth truth.csv --min-score 0.4 --report out.html --results" + results);
  REQUIRE(models.size() == outputs.size() + 1);
  for (const auto& each : models) {
    CAPTURE(each["model"]);
    for (const char* key : {"hits", "false_positives", "classes", "confusions"})
      CHECK(each[key] == models[0][key]);
    CHECK(each["curve"].back()["false_positives"] == own.allBoxes - own.objects);
  }
  for (const char* set : {"out/coco", "out/voc"}) {
    const auto readBack = own.models(fmt::format("--model model --min-score 0 --iou 1 --truth {}", set))[0];
    CHECK((readBack["hits"] == own.allBoxes && readBack["false_positives"] == 0));
  }
  pugi::xml_document page;
  REQUIRE(page.load_file((own / "out.html").c_str()));
  CHECK(!page.select_nodes("//h3[. = 'Missed: too low a score']/following-sibling::div[1]/figure").empty());
}

}  // namespace cascade::test
