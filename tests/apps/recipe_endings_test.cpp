// How a recipe's run ends: why it stops, what it says, and what it leaves.

#include <regex>

#include "tests/support/labelled_scenes.hpp"
#include "tests/support/recipes.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

/// Boxes at random places, which have nothing in common.
Scene randomBoxesOn(cv::Mat image, cv::RNG& random) {
  Scene scene{std::move(image), {}};
  for (int i = 0; i < 4; ++i) {
    const int y = random.uniform(0, 200);
    scene.faces.emplace_back(80 * i + random.uniform(0, 40), y, 32, 32);
  }
  return scene;
}

}  // namespace

TEST_CASE("A recipe ends with figures and settings that hold on new pictures, and stores them", "[long]") {
  LabelledScenes scenes;
  scenes.write("train.dat", 20);
  scenes.write("test.dat", 8);
  const ProcessResult result = scenes.train("-data out --log-json log");
  CAPTURE(result.output, result.errors);
  REQUIRE(result.exitCode == 0);
  CHECK_CONTAINS(result.errors, "held out: 48 of 240 objects, and 4 of 20 pictures");
  CHECK_CONTAINS(result.output, "HELD OUT recall");
  CHECK_CONTAINS(result.output, "on 48 objects in 4 pictures");
  CHECK_CONTAINS(result.output, "would help:  ");
  CHECK_CONTAINS(readFile(scenes / "log"), R"({"event":"assessment","settings":{)");

  const nlohmann::json stored = scenes.json("out/cascade-manifest.json").at("assessment");
  const nlohmann::json& settings = stored.at("settings");
  const std::string flags =
      fmt::format("--min-neighbors {} --min-size {} --max-size {}", settings.at("min_neighbors").get<int>(),
                  fmt::join(settings.at("min_size").get<std::vector<int>>(), "x"),
                  fmt::join(settings.at("max_size").get<std::vector<int>>(), "x"));
  CHECK_CONTAINS(result.output, flags);
  const nlohmann::json onNew = scenes.figures("--model out --truth test.dat " + flags);
  CHECK(onNew.at("recall") > 0.8);
  for (const char* figure : {"precision", "recall"})
    CHECK(std::abs(onNew.at(figure).get<double>() - stored.at("held_out").at(figure).get<double>()) < 0.15);
  CHECK(stored.at("features_per_window").get<double>() ==
        scenes.figures("--model out --truth train.dat").at("features_per_window").get<double>());

  // The held-out pictures are not lost: the stages are those of a run that holds nothing out.
  REQUIRE(scenes.train("-data all --hold-out 0 -numStages 3").exitCode == 0);
  CHECK(readFile(scenes / "all/stage2.xml") == readFile(scenes / "out/stage2.xml"));
  REQUIRE(scenes.train("-data parts -numStages 2").exitCode == 0);
  REQUIRE(scenes.train("-data parts -numThreads 1").exitCode == 0);
  CHECK(readFile(scenes / "parts/cascade-manifest.json") == readFile(scenes / "out/cascade-manifest.json"));

  // A trial model of other options says nothing of the stages that are there.
  REQUIRE(scenes.train("-data changed -numStages 4").exitCode == 0);
  const ProcessResult changed = scenes.train("-data changed --shift 1 --hold-out 0.3");
  CHECK(changed.exitCode == 0);
  CHECK_CONTAINS(changed.output, "the figures may flatter");
  CHECK(scenes.json("changed/cascade-manifest.json")["assessment"]["held_out"]["recall"] > 0.5);
}

TEST_CASE("A flood of false alarms in large backgrounds is not taken for a few", "[long]") {
  const RecipeWorkspace workspace;
  cv::RNG random(2);
  for (int i = 0; i < 5; ++i)
    put(workspace / fmt::format("large/{}.pgm", i), drawClutter({700, 500}, random));
  const ProcessResult result =
      runIn(workspace.path(),
            fmt::format("train-cascade --positives positives.vec --negatives large -data out -numStages 1 {}",
                        RecipeWorkspace::cutDown));
  CHECK_CONTAINS(result.errors, "warning: the model fires everywhere");
  const auto stored = nlohmann::json::parse(readFile(workspace / "out/cascade-manifest.json"));
  CHECK(stored["assessment"]["held_out"]["false_positives_per_image"] > 10);
}

TEST_CASE("Crops and a few labelled pictures train together", "[long]") {
  LabelledScenes scenes;
  // Few of the pictures' objects are held out, and they are much larger than those of painted scenes.
  scenes.write("train.dat", 34, [](cv::RNG& random) {
    const Scene scene = drawScene(random);
    const cv::Rect face = scene.faces[0];
    Scene one{drawClutter({320, 240}, random), {{100, 60, 110, 110}}};
    resized(scene.image(face), {110, 110}).copyTo(one.image(one.faces[0]));
    return one;
  });
  for (int i = 0; i < 30; ++i) {
    const Scene scene = drawScene(scenes.random);
    put(scenes / fmt::format("crops/{}.pgm", i), scene.image(scene.faces[0]));
  }
  const ProcessResult result = scenes.train("--positives crops -w 16 -h 16 -data out");
  CAPTURE(result.output, result.errors);
  CHECK(result.exitCode == 0);
  CHECK_CONTAINS(result.output, "Too few whole pictures to tell precision");
}

TEST_CASE("A model of nothing is refused with exit code 3, at every asking, and kept as a partial one",
          "[long]") {
  LabelledScenes scenes;
  scenes.write("train.dat", 25,
               [](cv::RNG& random) { return randomBoxesOn(drawClutter({320, 240}, random), random); });
  // A first stage of this size learns the boxes by heart, however they were drawn.
  const std::string flags = "--first-stage 15 -data ";
  for (int attempt = 0; attempt < 2; ++attempt) {
    const ProcessResult result = scenes.train(flags + "out");
    CAPTURE(result.output, result.errors);
    CHECK(result.exitCode == 3);
    CHECK(std::regex_search(result.errors,
                            std::regex("no usable model: it (finds almost nothing|fires everywhere)")));
    CHECK(!contains(result.errors, "success"));
    CHECK(!fs::exists(scenes / "out/cascade.xml"));
    CHECK(scenes.figures("--model out/cascade-partial.xml --truth train.dat").at("features_per_window") <=
          50);
  }
  // Whoever asks for two stages gets them.
  const ProcessResult cutShort = scenes.train(flags + "two -numStages 2");
  CHECK(cutShort.exitCode == 0);
  CHECK_CONTAINS(cutShort.errors, "warning: the model fires everywhere");
}

TEST_CASE("A stage that rejects almost nothing is not added", "[long]") {
  // Where the objects are the backgrounds' own texture, stumps can only learn their negatives by heart.
  LabelledScenes scenes;
  scenes.write("train.dat", 25,
               [](cv::RNG& random) { return randomBoxesOn(noise({320, 240}, random), random); });
  const ProcessResult result = scenes.train("-data out --log-json log -minHitRate 0.999");
  CAPTURE(result.output, result.errors);
  CHECK(result.exitCode == 3);
  CHECK_CONTAINS(readFile(scenes / "log"), R"("reason":"weak_stage")");
  CHECK(!fs::exists(scenes / "out/cascade.xml"));
}

TEST_CASE("A model keeps to its budget of features, and a larger budget is used", "[long]") {
  LabelledScenes scenes;
  scenes.write("train.dat", 8);
  scenes.write("test.dat", 4);
  double before = 0;
  for (const int budget : {4, 12, 60}) {
    // Hit rates that no stage reaches, so that each would grow without end.
    scenes.train(
        fmt::format("-data out --restart --hold-out 0 --max-features-per-window {} -minHitRate 1 "
                    "--least-hit-rate 0.7 --clutter 2",
                    budget));
    const double cost =
        scenes
            .figures(fmt::format("--model out/{} --truth test.dat", fs::exists(scenes / "out/cascade.xml")
                                                                        ? "cascade.xml"
                                                                        : "cascade-partial.xml"))
            .at("features_per_window");
    CHECK(cost <= budget);
    CHECK(cost > 2 * before);
    before = cost;
  }
}

TEST_CASE("A run stops when its budget or its negatives are spent", "[long]") {
  const RecipeWorkspace workspace;
  const ProcessResult starved = workspace.cook("starved", "--first-stage 3 --max-features-per-window 3.5");
  CHECK(starved.exitCode == 3);
  CHECK_CONTAINS(starved.errors, "fires everywhere");
  CHECK_CONTAINS(starved.errors, "would cost more than --max-features-per-window 3.5");
  const ProcessResult exhausted = workspace.cook("exhausted", "--hold-out 0 --mine 1 -numNeg 3000");
  CHECK(exhausted.exitCode == 0);
  CHECK_CONTAINS(exhausted.errors, "too few windows of the backgrounds to learn from");
  CHECK_CONTAINS(exhausted.output, "too few objects were held out to tell");
}

TEST_CASE("On a terminal a recipe shows the time left before its first stage", "[long]") {
  if (!fs::exists("/usr/bin/script")) skipTest("script is not installed");
  const RecipeWorkspace workspace;
  fs::create_symlink(programPath("train-cascade"), workspace / "trainer");
  const std::string command =
      fmt::format("./trainer --positives positives.vec --negatives bg -data out -numStages 2 {}",
                  RecipeWorkspace::cutDown);
  const std::string shown =
      ChildProcess({"/usr/bin/script", "-qec", command, "/dev/null"}, workspace.path()).wait().output;
  CHECK(shown.find("seconds left") < shown.find("TRAINING 0-stage"));
  CHECK(shown.rfind("seconds left") < shown.find("held out:    "));
  CHECK(!contains(workspace.cook("piped", "-numStages 1").errors, " left"));
}

TEST_CASE("cascade-bench trains and scores every set in a folder", "[long]") {
  LabelledScenes scenes;
  for (const std::string set : {"sets/a", "sets/b"}) {
    scenes.write(set + "/train.dat", 8);
    scenes.write(set + "/test.dat", 2);
  }
  scenes.text("sets/notes/readme.txt", "no set");
  const std::string flags = fmt::format("{} --hold-out 0 --no-refiner", LabelledScenes::cutDown);
  const ProcessResult bench = ChildProcess({programPath("cascade-bench"), "--suite", "sets", "--recipe",
                                            "fast", "--device", "cpu", "--flags=" + flags},
                                           scenes.path())
                                  .wait();
  CAPTURE(bench.output, bench.errors);
  REQUIRE(bench.exitCode == 0);
  runIn(scenes.path(), "train-cascade --recipe fast --positives sets/b/train.dat -data b " + flags);
  const nlohmann::json figures = scenes.figures("--model b --truth sets/b/test.dat");
  CHECK_CONTAINS(bench.output,
                 fmt::format("| fast | b | {:.3f} | {:.1f} | ", figures.at("average_precision").get<double>(),
                             figures.at("features_per_window").get<double>()));
  CHECK(std::ranges::count(bench.output, '\n') == 5);
  CHECK_CONTAINS(runIn(scenes.path(), "cascade-bench --suite sets/notes").errors,
                 "no folder in sets/notes has a train.dat");
}

}  // namespace cascade::test
