#include <nlohmann/json.hpp>
#include <set>

#include "features/base/text.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/recipes.hpp"

namespace cascade::test {
namespace {

using Json = nlohmann::json;

std::map<std::string, std::vector<Json>> eventsIn(const std::filesystem::path& log) {
  std::map<std::string, std::vector<Json>> events;
  for (const TextLine& line : readTextLines(log)) {
    const Json event = Json::parse(line.text);
    CHECK(event.at("time") > 1e9);
    events[event.at("event")].push_back(event);
  }
  return events;
}

}  // namespace

TEST_CASE("The JSON log has the stages, their rates, the warnings and the ending") {
  const Workspace workspace;
  const ProcessResult result = workspace.train("a\"b", "-numPos 501 -numStages 2 --log-json new/log");
  REQUIRE(result.exitCode == 0);
  auto events = eventsIn(workspace / "new/log");
  CHECK(events["start"].at(0).at("folder") == "a\"b");
  CHECK(events["stage_saved"].size() == 2);
  const Json& negatives = events["negatives"].at(1);
  CHECK(negatives.at("stage") == 1);
  CHECK_CONTAINS(result.output, fmt::format("acceptanceRatio    300 : {:g}\n",
                                            negatives.at("acceptance_ratio").get<double>()));
  CHECK(events["rates"].back().at("false_alarm_rate") <= 0.5);
  CHECK_CONTAINS(events["warning"].at(0).at("text").get<std::string>(), "positives ran out");
  CHECK(events["stop"].at(0).at("reason") == "all_stages");
  CHECK(events["timings"].at(0).at("search") > 0);

  workspace.train("other", "-bg missing.txt --log-json new/log");
  events = eventsIn(workspace / "new/log");
  CHECK_CONTAINS(events["error"].at(0).at("text").get<std::string>(), "missing.txt");
  CHECK((events["exit"].at(0).at("code") == 0 && events["exit"].at(1).at("code") == 1));
  CHECK_CONTAINS(workspace.train("other", "--log-json bg.txt").errors, "bg.txt is an input");
}

TEST_CASE("The manifest's options train the model again, and its hashes are the checkpoint's", "[long]") {
  const RecipeWorkspace workspace;
  workspace.model("classic", "-mode CORE -bt DAB -minHitRate 0.99");
  workspace.cooked("recipe", "--recipe fast --seed 18446744073709551615 -numStages 2 --no-mirror");
  workspace.model("portable", "--portable -maxFalseAlarmRate 0.01 -minHitRate 0.9999 -numStages 2 -bt LB");
  CHECK_CONTAINS(readFile(workspace / "portable/cascade-manifest.json"), "\"--portable\"");
  for (const std::string name : {"classic", "recipe", "portable"}) {
    const Json manifest = Json::parse(readFile(workspace / name / "cascade-manifest.json"));
    CHECK(manifest.at("version") == CASCADE_VERSION);
    CHECK(manifest.at("seed") == (name == "recipe" ? "18446744073709551615" : "0"));
    std::string command = "train-cascade --device cpu --restart -data again";
    for (const Json& flag : manifest.at("options")) command += " " + flag.get<std::string>();
    for (const auto& [flag, key] :
         {std::pair(" --positives ", "positives"), {" --negatives ", "backgrounds"}}) {
      const Json& input = manifest.at("inputs").at(key);
      command += flag + input.at("paths").at(0).get<std::string>();
      CHECK_CONTAINS(readFile(workspace / name / "checkpoint1.xml"), input.at("hash").get<std::string>());
    }
    REQUIRE(runIn(workspace.path(), command).exitCode == 0);
    CHECK(readFile(workspace / "again/cascade.xml") == readFile(workspace / name / "cascade.xml"));
  }
}

TEST_CASE("Input hashes change with whatever can change the model, and with nothing else") {
  const Workspace workspace;
  const auto hashes = [&](const std::string& flags) {
    const ProcessResult result = workspace.train("out", "--input-hashes " + flags);
    CAPTURE(flags, result.errors);
    REQUIRE(result.exitCode == 0);
    REQUIRE(result.output.starts_with("training "));
    return result.output;
  };
  const std::string first = hashes("");
  CHECK(hashes("-numThreads 1 --memory 1G --restart") == first);
  for (const char* flags : {"-numNeg 301", "-bt DAB", "--recipe fast", "--max-image-size 100"})
    CHECK(hashes(flags) != first);
  writeFileAtomically(workspace / "bg/0.png", readFile(workspace / "bg/1.png"));
  CHECK(hashes("") != first);
  CHECK(!isThere(workspace / "out"));
}

TEST_CASE("Input hashes change with the options of the whole detector") {
  const Workspace workspace;
  std::set<std::string> hashes;
  for (const std::string flags : {"", "--refiner", "--no-refiner", "--refiner-steps 7", "--refiner-steps 8"})
    hashes.insert(workspace.train("out", "--input-hashes --recipe fast " + flags).output);
  CHECK(hashes.size() == 5);
}

TEST_CASE("A class may be meant for the validation set alone, whose hash needs none") {
  const Workspace workspace;
  cv::RNG random(1);
  for (int i = 0; i < 30; ++i) put(workspace / fmt::format("crops/{}.png", i), noise({12, 12}, random));
  put(workspace / "truth/a.png", noise({60, 60}, random));
  put(workspace / "truth/a.txt", "0 0.3 0.3 0.3 0.3\n1 0.7 0.7 0.3 0.3\n");
  put(workspace / "truth/classes.txt", "car\nbus\n");
  const std::string command =
      "train-cascade --recipe classic --positives crops -bg bg.txt -w 12 -h 12 "
      "-featureType LBP -numNeg 50 -numStages 1 -data out ";
  CHECK_CONTAINS(runIn(workspace.path(), command + "--class car").errors, "these images have no labels");
  CHECK(runIn(workspace.path(), command + "--validate truth --input-hashes").exitCode == 0);
  CHECK(runIn(workspace.path(), command + "--validate truth --class car").exitCode == 0);
}

TEST_CASE("convert-cascade overwrites no file that a folder resumes from") {
  const Workspace workspace;
  workspace.model("out", "-featureType LBP -numStages 1");
  put(workspace / "out/recipe-base.xml", "kept");
  const auto before = workspace.files("out");
  for (const std::string name : {"recipe-base.xml", "params.xml", "stage0.xml", "checkpoint0.xml"}) {
    const ProcessResult result = runIn(workspace.path(), "convert-cascade out out/" + name);
    CHECK(result.exitCode == 2);
    CHECK_CONTAINS(result.errors, "would be overwritten");
  }
  CHECK((workspace.files("out") == before));
}

}  // namespace cascade::test
