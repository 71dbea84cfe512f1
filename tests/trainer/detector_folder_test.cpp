#include "trainer/training/folder/detector_folder.hpp"

#include <nlohmann/json.hpp>
#include <regex>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/random_detector.hpp"
#include "tests/support/runs.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

struct SavedDetector : ScratchFolder {
  SavedDetector() { modelWith(detector).save(path()); }

  /// What loading the folder says while a file has these bytes, or none.
  std::string errorWith(const std::string& name, const std::optional<std::string>& bytes) const {
    const std::string before = readFile(*this / name);
    bytes ? put(*this / name, *bytes) : static_cast<void>(fs::remove(*this / name));
    CHECK(!Model::load(*this / "cascade.xml").isWhole());
    std::string error = errorOf([&] { Model::load(path()); });
    put(*this / name, before);
    return error;
  }

  std::string settingsWith(const std::string& old, const std::string& instead) const {
    std::string text = readFile(*this / "detector.json");
    return text.replace(text.find(old), old.size(), instead);
  }

  cv::RNG random{3};
  WholeDetector detector = randomDetector(3, {"red \"cell\", <b>", "Größe\\1"}, random);
};

TEST_CASE("A saved whole detector loads as the very same, also with the line ends of Windows") {
  const SavedDetector saved;
  for (const bool asOnWindows : {false, true}) {
    for (const char* name : {"cascade.xml", "proposals.xml", "detector.json"}) {
      const std::string text = std::regex_replace(readFile(saved / name), std::regex("\n"), "\r\n");
      if (asOnWindows) put(saved / name, (text.starts_with('{') ? "\xEF\xBB\xBF" : "") + text);
    }
    const Model model = Model::load(saved.path());
    REQUIRE(model.isWhole());
    CHECK(model.labels() == saved.detector.labels);
    CHECK(model.stageCount() == 1);
    const auto valuesOf = [](const WholeDetector& whole) {
      const auto& [pyramid, windows, windowOverlap, boxOverlap, minScore] = whole.search;
      const auto [objects, pictures, precision, recall, wrong, average, measured] =
          whole.heldOut.value_or(HeldOutQuality());
      return std::tuple(whole.refiner, whole.proposals.stages, cascadeXml(whole.proposals), whole.margin,
                        whole.context, whole.mirrors, whole.source, pyramid.scaleFactor, pyramid.minSize,
                        pyramid.maxSize, windows, windowOverlap, boxOverlap, minScore, objects, pictures,
                        precision, recall, wrong, average, measured);
    };
    CHECK((valuesOf(*model.data().whole) == valuesOf(saved.detector)));
  }
  CHECK(Model::load(saved / "cascade.xml").labels() == std::vector<std::string>{"object"});
}

TEST_CASE(
    "A folder whose parts are missing, damaged or of another detector is refused, but not its cascade") {
  SavedDetector saved;
  const ScratchFolder other;
  modelWith(randomDetector(3, {"a", "b"}, saved.random)).save(other.path());
  for (const std::string name : {"detector.json", "proposals.xml", "refiner.onnx"}) {
    CHECK_CONTAINS(saved.errorWith(name, {}), name + " is missing. To run the cascade alone, name");
    CHECK_CONTAINS(saved.errorWith(name, readFile(saved / name).substr(0, 300)), name);
    CHECK_CONTAINS(saved.errorWith(name, ""), name);
    CHECK_CONTAINS(saved.errorWith(name, readFile(other / name)), "does not belong with detector.json");
  }
  CHECK_CONTAINS(saved.errorWith("cascade.xml", readFile(other / "cascade.xml")),
                 "cascade.xml does not belong");
  CHECK(saved.errorWith("detect.py", {}).empty());

  // Files of the user's that only have those names.
  for (const char* name : {"proposals.xml", "refiner.onnx"}) fs::remove(saved / name);
  put(saved / "detector.json", R"({"camera": 0})");
  CHECK(!Model::load(saved.path()).isWhole());
}

TEST_CASE("A detector's settings may be edited, and a mistake in them is named with its line") {
  const SavedDetector saved;
  const std::vector<std::array<std::string, 3>> mistakes{
      {R"("format_version": 1)", R"("format_version": 2)",
       R"(json:2: "format_version" is 2, and this release)"},
      {R"("min_score": 0.25)", R"("min_score": 25)", R"(json:8: "min_score" is 25; it must be from 0 to 1)"},
      {R"("min_score": 0.25)", R"("min_score": "0.25")", "must be a number"},
      {R"("min_score": 0.25)", R"("min_score": 0,25)", "not valid JSON: parse error at line 8"},
      {R"("min_score": 0.25)", R"("minScore": 0.25)", "is not a setting"},
      {R"("min_score": 0.25)", R"("min_score": 0.25, "min_score": 0.5)", "is given twice"},
      {R"("min_score": 0.25,)", "", R"(has no "min_score")"},
      {R"("scale_factor": 1.3)", R"("scale_factor": 1)", "from 1.001"},
      {R"("windows": 48)", R"("windows": 0)", "from 1 to 4096"},
      {R"("windows": 48)", R"("windows": 4.5)", "whole number"},
      {"18,", "-18,", "a width and a height"},
      {"18,", "180,", "is larger than"},
      {R"("margin": 1.15)", R"("margin": 0)", R"("margin" is 0)"},
      {R"("mirrors": true)", R"("mirrors": 1)", "true or false"},
      {R"("side": 16)", R"("side": 24)", R"("side" 16)"},
      {R"("labels": [)", R"("labels": ["third",)", "the refiner's classes is 2"},
      {R"("labels": [)", R"("labels": ["",)", "no name"},
      {R"("labels": [)", R"("labels": ["a", "a",)", "twice"},
      {R"("labels": [)", R"("labels": )" + std::string(1000, '['), "nested too deeply"}};
  for (const auto& [old, instead, message] : mistakes)
    CHECK_CONTAINS(saved.errorWith("detector.json", saved.settingsWith(old, instead)), message);

  auto settings = nlohmann::json::parse(readFile(saved / "detector.json"));
  settings["labels"] = {"cat", "dog"};
  settings["search"]["windows"] = 7;
  put(saved / "detector.json", settings.dump(1, '\t'));
  const Model model = Model::load(saved.path());
  CHECK(model.labels() == std::vector<std::string>{"cat", "dog"});
  CHECK(model.data().whole->search.windows == 7);
}

TEST_CASE("Labels that are not UTF-8 stay apart in a saved detector") {
  cv::RNG random(1);
  const ScratchFolder folder;
  modelWith(randomDetector(1, {"t\xE4r", "t\xFCr"}, random)).save(folder.path());
  CHECK(Model::load(folder.path()).labels() == std::vector<std::string>{"tär", "tür"});
}

TEST_CASE("Saving a model leaves no part of another detector, and replaces no file of the user's") {
  SavedDetector saved;
  const Model first = Model::load(saved.path());
  const Model second = modelWith(randomDetector(1, {"one"}, saved.random));
  const Model alone = Model::load(saved / "cascade.xml");
  const auto fileCount = [&] { return std::distance(fs::directory_iterator(saved.path()), {}); };

  put(saved / "detect.py", "print('mine')\n");
  for (const Model& model : {second, alone}) {
    CHECK_CONTAINS(errorOf([&] { model.save(saved.path()); }), "detect.py is there");
    CHECK(Model::load(saved.path()).labels() == first.labels());
  }
  second.save(saved.path(), true);
  CHECK(Model::load(saved.path()).label() == "one");
  CHECK(readFile(saved / "detect-previous.py") == "print('mine')\n");
  CHECK(fileCount() == 6);
  CHECK(errorOf([&] { second.save(saved.path()); }).empty());

  alone.save(saved.path(), true);
  CHECK(!Model::load(saved.path()).isWhole());
  CHECK(fileCount() == 2);

  first.save(saved.path(), true);
  CHECK_CONTAINS(errorOf([&] { second.save(saved / "proposals.xml", true); }), "name another");
  first.save(saved / "cascade.xml", true);
  CHECK(Model::load(saved.path()).isWhole());
  second.save(saved / "cascade.xml", true);
  CHECK(!Model::load(saved.path()).isWhole());
  CHECK(isFile(saved / "refiner-previous.onnx"));
}

}  // namespace
}  // namespace cascade::test
