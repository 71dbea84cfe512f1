// What a run does with the whole detector in its folder.

#include <csignal>
#include <set>
#include <thread>

#include "tests/support/labelled_scenes.hpp"
#include "trainer/model.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

struct WholeRuns : LabelledScenes {
  static constexpr const char* quick = "-w 14 -h 14 -numStages 2 --mine 2 --refiner-steps 20";
  static constexpr std::array parts{"detector.json", "detect.py", "proposals.xml", "refiner.onnx"};

  WholeRuns() { write("train.dat", 10); }

  /// Requires success.
  ProcessResult run(const std::string& data, const std::string& flags = "") const {
    std::string defaults = quick;
    if (contains(flags, "--no-refiner") || contains(flags, "--extend"))
      defaults.erase(defaults.find("--refiner-steps"));
    ProcessResult result = trainWhole(overriding(defaults, flags) + " -data " + data);
    CAPTURE(data, flags, result.errors);
    REQUIRE(result.exitCode == 0);
    return result;
  }

  std::map<std::string, std::string> files(const std::string& data) const {
    std::map<std::string, std::string> contents;
    for (const fs::path& file : fs::directory_iterator(*this / data)) {
      if (!file.filename().string().starts_with('.')) contents[file.filename().string()] = readFile(file);
    }
    return contents;
  }

  /// Those that differ between two folders, or that only one has.
  std::string differences(const std::string& first, const std::string& second) const {
    std::vector<std::pair<std::string, std::string>> odd;
    std::ranges::set_symmetric_difference(files(first), files(second), std::back_inserter(odd));
    std::set<std::string> names;
    for (const auto& [name, bytes] : odd) names.insert(name);
    return fmt::to_string(fmt::join(names, " "));
  }

  void copy(const std::string& from, const std::string& to) const {
    fs::remove_all(*this / to);
    fs::copy(*this / from, *this / to);
  }

  bool isWhole(const std::string& data) const { return Model::load(*this / data).isWhole(); }
};

bool trainedRefiner(const ProcessResult& result) { return contains(result.errors, "training the refiner"); }

TEST_CASE("A run tells of its whole detector, whose files no thread count or kill changes", "[long]") {
  const WholeRuns runs;
  const ProcessResult first = runs.run("out", "--log-json log");
  CHECK_CONTAINS(first.output, "labels:      object\nheld out:    precision");
  CHECK_CONTAINS(first.output, "detect-objects --model out PICTURE");
  CHECK_CONTAINS(readFile(runs / "log"), R"({"event":"detector","labels":["object"],)");
  CHECK(runs.json("out/cascade-manifest.json").at("detector").at("held_out") ==
        runs.json("out/detector.json").at("held_out"));

  std::vector<std::string> command =
      wordsOf(fmt::format("- --positives train.dat --device cpu -data cut -numThreads 1 {}",
                          overriding(WholeRuns::cutDown, WholeRuns::quick)));
  command[0] = programPath("train-cascade");
  ChildProcess child(command, runs.path());
  while (!isThere(runs / "cut/strongest-negatives.png"))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(child.id(), SIGKILL);
  REQUIRE(child.wait().exitCode == 128 + SIGKILL);
  CHECK_CONTAINS(errorOf([&] { runs.isWhole("cut"); }), "has no cascade.xml");
  runs.run("cut", "-numThreads 1");
  CHECK(runs.differences("out", "cut").empty());

  // What a kill between two of the last writes leaves.
  for (const size_t written : {1, 3, 4}) {
    runs.copy("out", "cut");
    for (size_t i = written; i < WholeRuns::parts.size(); ++i)
      fs::remove(runs / "cut" / WholeRuns::parts.at(i));
    CHECK(errorOf([&] { runs.isWhole("cut"); }).empty() == (written == 4));
    for (const char* name : {"cascade.xml", "cascade-manifest.json"}) fs::remove(runs / "cut" / name);
    CHECK(trainedRefiner(runs.run("cut", "-numThreads 3")) == (written < 4));
    CHECK(runs.differences("out", "cut").empty());
  }
}

TEST_CASE("A finished folder gains a whole detector, keeps it with its edits, and loses no file", "[long]") {
  WholeRuns runs;
  runs.text("out/detect.py", "mine\n");
  runs.run("out", "--no-refiner");
  CHECK(!runs.isWhole("out"));
  runs.copy("out", "alone");
  CHECK_CONTAINS(runs.run("out").errors, "is kept as detect-previous.py");
  CHECK(readFile(runs / "out/detect-previous.py") == "mine\n");
  CHECK(runs.differences("out", "alone") ==
        "cascade-manifest.json detect-previous.py detect.py detector.json proposals.xml refiner.onnx");

  nlohmann::json edited = runs.json("out/detector.json");
  edited["labels"] = {"face"};
  runs.text("out/detector.json", edited.dump(4));
  runs.text("out/detect.py", "mine too\n");
  runs.copy("out", "edited");
  CHECK(!trainedRefiner(runs.run("out")));
  CHECK(runs.differences("out", "edited").empty());

  // An export without its inputs.
  fs::rename(runs / "train.dat", runs / "away.dat");
  runs.run("out", "-numStages 1");
  CHECK(Model::load(runs / "out").stageCount() == 1);
  CHECK(Model::load(runs / "out").labels() == std::vector<std::string>{"face"});
  fs::rename(runs / "away.dat", runs / "train.dat");

  runs.copy("edited", "out");
  runs.text("out/cascade-report.html", "<!DOCTYPE html><title>Cascade validation");
  CHECK(trainedRefiner(runs.run("out", "--refiner-steps 10")));
  CHECK(runs.differences("out", "edited") ==
        "cascade-manifest.json detect-previous2.py detect.py detector-previous.json detector.json "
        "refiner.onnx");
  CHECK(runs.json("out/detector-previous.json") == edited);

  CHECK_CONTAINS(runs.run("out", "--no-refiner").errors, "is no longer part of the model");
  CHECK(!runs.isWhole("out"));
  CHECK(isFile(runs / "out/refiner-previous.onnx"));
  CHECK(readFile(runs / "out/cascade-manifest.json") == readFile(runs / "alone/cascade-manifest.json"));

  runs.run("edited", "--no-refiner --restart");
  CHECK(runs.differences("edited", "alone") ==
        "detect-previous.py detect-previous2.py detect.py detector-previous.json");
}

TEST_CASE("Other commands leave a whole detector sound, and a run mends a damaged one", "[long]") {
  const WholeRuns runs;
  runs.run("out");
  runs.copy("out", "sound");
  for (const char* command : {"convert-cascade out out/proposals.xml --overwrite",
                              "train-cascade --positives train.dat -data new --log-json new/detector.json"})
    CHECK_CONTAINS(runIn(runs.path(), command).errors, "is a file of the training folder");
  CHECK(runIn(runs.path(), "convert-cascade out out/cascade.xml").exitCode == 0);
  runs.run("extended", "--extend out -numStages 1 --mine 1");
  CHECK(!runs.isWhole("extended"));
  CHECK(runs.differences("out", "sound").empty());

  runs.text("out/refiner.onnx", readFile(runs / "out/refiner.onnx").substr(0, 5000));
  const ProcessResult refused = runIn(runs.path(), "detect-objects --model out train.dat-0.pgm");
  CHECK(refused.exitCode == 1);
  CHECK_CONTAINS(refused.errors, "out/refiner.onnx is not a refiner");
  CHECK(runIn(runs.path(), "detect-objects --model out/cascade.xml train.dat-0.pgm").exitCode == 0);
  runs.run("out");
  CHECK(runs.differences("out", "sound") == "refiner-previous.onnx");

  CHECK_CONTAINS(runIn(runs.path(), "convert-cascade out out/cascade.xml --stages 1 --overwrite").errors,
                 "is no longer part of the model");
  CHECK(!runs.isWhole("out"));
}

TEST_CASE("A run is of use if only its whole detector is", "[long]") {
  const WholeRuns runs;
  // This budget leaves the cascade one small stage.
  const std::string starved = "-data out -w 14 -h 14 --mine 2 --first-stage 3 --max-features-per-window 3.5";
  CHECK(runs.train(starved).exitCode == 3);
  const ProcessResult result = runs.trainWhole(starved + " --refiner-steps 80 --validate train.dat");
  CHECK(result.exitCode == 0);
  CHECK_CONTAINS(result.errors, "use the whole detector: the cascade alone fires everywhere");
  CHECK(runs.isWhole("out"));
}

}  // namespace
}  // namespace cascade::test
