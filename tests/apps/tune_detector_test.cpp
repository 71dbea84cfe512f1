#include <nlohmann/json.hpp>

#include "tests/apps/detector_workspace.hpp"
#include "tests/support/scenes.hpp"
#include "trainer/tuning/tune.hpp"

namespace cascade::test {
namespace {

using nlohmann::json;

/// Labels for photos/ that the model matches in part: its own boxes at an unusual setting.
void putOwnBoxesAsTruth(DetectorWorkspace& folder, int count) {
  for (int i = 0; i < count; ++i) folder.colourPicture(fmt::format("photos/{}.png", i));
  folder.detect("photos --windows 30 --min-score 0.6 --format coco --output truth.json");
}

template <class Folder>
json jsonOfRun(const Folder& folder, const std::string& command) {
  const ProcessResult result = folder.run(command + " --json figures.json --overwrite");
  CAPTURE(command, result.errors);
  REQUIRE(result.exitCode == 0);
  return json::parse(readFile(folder / "figures.json"));
}

template <class Folder>
void checkAgainstValidation(const Folder& folder, const json& tuning, const std::string& inputs) {
  for (const json& setting : tuning["settings"]) {
    const std::string flags = setting["flags"];
    CAPTURE(flags);
    const json figures = jsonOfRun(folder, fmt::format("validate-cascade {} {}", inputs, flags))["models"][0];
    for (const char* key : {"average_precision", "recall", "precision"}) CHECK(setting[key] == figures[key]);
  }
}

}  // namespace

TEST_CASE("The unbeaten settings are those that no other equals in both time and precision") {
  cv::RNG random(1);
  std::vector<TunedSetting> settings;
  for (int i = 0; i < 60; ++i) {
    const int time = 1 + i * 37 % 61;
    settings.push_back({{}, 1.0 * time, random.uniform(0, 4 + time / 5) / 16.0});
  }
  const Tuning tuning = rankSettings(settings, 30);
  REQUIRE(tuning.best);
  const TunedSetting& best = tuning.settings[tuning.best.value_or(0)];
  CHECK((best.isUnbeaten && best.milliseconds <= 30));
  for (const TunedSetting& setting : tuning.settings) {
    const auto isAsGood = [&](const TunedSetting& other) {
      return other.milliseconds <= setting.milliseconds && other.averagePrecision >= setting.averagePrecision;
    };
    CHECK(setting.isUnbeaten == (std::ranges::count_if(settings, isAsGood) == 1));
    CHECK((setting.milliseconds > 30 || setting.averagePrecision <= best.averagePrecision));
  }
  CHECK(!rankSettings(settings, 0.5).best);
}

TEST_CASE("tune-detector gives a whole detector validate-cascade's figures, and settings that can be kept") {
  DetectorWorkspace folder({"cat", "dog"});
  putOwnBoxesAsTruth(folder, 17);
  const std::string inputs = "--model model --truth truth.json";
  const json tuning =
      jsonOfRun(folder, "tune-detector --scale-factor 1.3,1.5 --min-size 0 24x20 --windows 48 " + inputs);
  REQUIRE(tuning["settings"].size() == 4);
  CHECK(tuning["pictures"] == 17);
  checkAgainstValidation(folder, tuning, inputs);
  CHECK(tuning["best"]["average_precision"] > 0.5);

  json stored = json::parse(readFile(folder / "model/detector.json"));
  const json own = stored["search"];
  std::vector<std::string> byFlags;
  for (const json& setting : tuning["settings"])
    byFlags.push_back(folder.detect("photos " + setting["flags"].get<std::string>()).output);
  for (size_t i = 0; const json& setting : tuning["settings"]) {
    stored["search"].update(setting["search"]);
    CHECK(setting["default"] == (stored["search"] == own));
    folder.text("model/detector.json", stored.dump());
    CHECK(folder.detect("photos").output == byFlags[i++]);
  }
}

TEST_CASE("tune-detector chooses a cascade's sizes and minNeighbors") {
  const Scenes scenes;
  const std::string inputs = "--model model --truth truth.dat";
  const json tuning = jsonOfRun(scenes, "tune-detector --scale-factor 1.1 " + inputs);
  CHECK(tuning["settings"].size() > 1);
  CHECK(tuning["best"]["average_precision"] > 0.5);
  CHECK(tuning["best"]["search"].is_null());
  checkAgainstValidation(scenes, tuning, inputs);
  const json among = jsonOfRun(scenes, "tune-detector --min-neighbors 2 90 " + inputs);
  for (const json& setting : among["settings"]) CHECK(setting["options"]["min_neighbors"] == 2);
}

TEST_CASE("tune-detector names the best for a time, and says what it cannot do") {
  DetectorWorkspace folder({"cat"});
  putOwnBoxesAsTruth(folder, 4);
  const std::string command = "tune-detector --model model --truth truth.json --pictures 2 ";
  const ProcessResult result = folder.run(command + "--milliseconds 1e6");
  for (const char* part : {"on 2 pictures", "  default\n", "The best within 1000000 ms",
                           "\n  --scale-factor ", "in detector.json"})
    CHECK_CONTAINS(result.output, part);
  for (const auto& [words, exitCode, message] : std::vector<std::tuple<std::string, int, std::string>>{
           {"--milliseconds 0 --windows 4", 3, "no setting is that quick"},
           {"--scale-factor 1.2 1", 2, "--scale-factor is 1"},
           {"--windows 8 --min-neighbors 3", 2, "asks for its cascade alone"},
           {"--min-size 50 --max-size 20", 2, "--min-size is larger"},
           {"--json truth.json --overwrite", 2, "is an input"},
           {"--json model/detector.json --overwrite", 2, "model/detector.json is"}}) {
    const ProcessResult refused = folder.run(command + words);
    CHECK_CONTAINS(refused.errors, message);
    CHECK(refused.exitCode == exitCode);
  }
}

}  // namespace cascade::test
