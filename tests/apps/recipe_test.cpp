#include <opencv2/imgcodecs.hpp>
#include <regex>

#include "apps/train_cascade/command_line.hpp"
#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/opencv_detector.hpp"
#include "tests/support/recipes.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/validation/matching.hpp"

namespace cascade::test {

namespace fs = std::filesystem;

TEST_CASE("The inputs choose the recipe, and a flag overrides it wherever it stands") {
  const auto parsed = [](const std::string& flags) {
    return TrainCommand(wordsOf("-data d " + flags)).settings;
  };
  CHECK(parsed("-vec v -bg b").isClassic());
  CHECK(parsed("-vec v --negatives n").isClassic());
  CHECK(parsed("--positives p").recipe.name == Recipe::balanced);
  CHECK(parsed("-vec v --extend m --hard-negatives h").recipe.name == Recipe::balanced);
  const TrainingSettings best = parsed("-vec v -bg b --recipe BEST");
  const TrainingSettings changed =
      parsed("--rotation 2.5 -numNeg 77 --no-mirror -vec v -bg b --recipe best -minHitRate 0.9");
  CHECK(best.recipe.variation.mirror);
  CHECK(!changed.recipe.variation.mirror);
  CHECK(changed.recipe.variation.rotation == 2.5);
  CHECK(changed.recipe.earlyHitRate == 0.9);
  CHECK(changed.negativeCount == 77);
  CHECK(changed.positiveCount == best.positiveCount);
  CHECK(changed.recipe.variation.shift == best.recipe.variation.shift);
  CHECK(changed.recipe.leastHitRate == 1);
  CHECK(changed.recipe.featureBudget == 20 * best.recipe.featureBudget);
  CHECK(parsed("--positives p --mine 9000").recipe.backgroundViews == 256);
  CHECK(parsed("--positives p --first-stage 120").recipe.featureBudget == 360);
  CHECK(parsed("--positives p --max-features-per-window 6").recipe.firstStageSize == 2);
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--recipe slow", "it takes classic, fast, balanced, best"},
           {"--recipe classic --rotation 5", "--rotation is not an option of the classic method"},
           {"--recipe classic --no-mirror", "--no-mirror is not an option of the classic method"},
           {"--recipe classic --extend m", "--extend is not an option of the classic method"},
           {"--hold-out 10", "--hold-out is 10; it must be from 0 to 0.5"},
           {"--background-zoom 0.5", "it must be 0, or at least 1"},
           {"--first-stage 9 --max-features-per-window 8", "leaves nothing of --max-features-per-window 8"},
           {"--seed -1", "--seed cannot be"},
           {"-maxDepth 2", "-maxDepth 2 needs --recipe classic"},
           {"-bt DAB", "-bt needs --recipe classic"},
           {"--portable -featureType LBP", "--portable needs -featureType HAAR"},
           {"--portable -mode ALL", "tilted"},
           {"--portable -maxWeakCount 256", "at most 255"},
           {"--portable --three-band-weight 2", "do not sum to zero"}}) {
    CHECK_CONTAINS(errorOf([&, given = flags] { parsed("--positives p " + given); }), message);
  }
}

TEST_CASE("The seed fixes a recipe's files across threads and resumes, and the printed flags repeat them",
          "[long]") {
  const RecipeWorkspace workspace;
  for (const std::string kind : {"--recipe fast -numStages 10",
                                 "--recipe best -featureType HAAR -mode ALL --no-mirror -numStages 4"}) {
    const ProcessResult whole = workspace.cook("whole", kind + " --seed 7 --restart");
    REQUIRE(whole.exitCode == 0);
    const std::string expected = readFile(workspace / "whole/cascade.xml");
    REQUIRE(fs::exists(workspace / "whole/stage3.xml"));
    workspace.cooked("parts", kind + " --seed 7 --restart -numStages 1 -numThreads 1");
    workspace.cooked("parts", kind + " --seed 7 -numStages 3");
    CHECK(workspace.cooked("parts", kind + " --seed 7 -numThreads 1") == expected);
    workspace.cooked("other", kind + " --seed 8 --restart -numStages 1");
    CHECK(readFile(workspace / "other/stage0.xml") != readFile(workspace / "whole/stage0.xml"));

    std::string printed = whole.output.substr(whole.output.find('\n'));
    printed = std::regex_replace(printed.substr(0, printed.find("=====")), std::regex(R"([\\\s]+)"), " ");
    runIn(workspace.path(),
          "train-cascade --positives positives.vec --negatives bg -data pasted --restart" + printed);
    CHECK(readFile(workspace / "pasted/cascade.xml") == expected);
  }
}

TEST_CASE("A folder goes on only by the method that started it", "[long]") {
  const RecipeWorkspace workspace;
  workspace.cooked("out", "-numStages 1");
  const auto before = workspace.files("out");
  for (const ProcessResult& result : {workspace.cook("out", "--recipe fast"), workspace.train("out", "")}) {
    CHECK(result.exitCode == 2);
    CHECK_CONTAINS(result.errors, "out was started with --recipe balanced");
  }
  CHECK_CONTAINS(workspace.cook("out", "--portable").errors, "not portable: it is LBP");
  CHECK_CONTAINS(workspace.cook("out", "--extend out").errors, "would replace out/cascade.xml");
  CHECK((workspace.files("out") == before));
  CHECK_CONTAINS(workspace.cook("out", "-numStages 2 --shift 2").errors,
                 "(before: --shift 0.85; now: --shift 2)");
  workspace.model("out", "--restart");
  CHECK_CONTAINS(workspace.cook("out", "").errors, "out was started with --recipe classic");
}

TEST_CASE("A portable model is upright zero-sum stumps within small devices' ranges", "[long]") {
  const RecipeWorkspace workspace;
  workspace.cooked("recipe",
                   "--portable -maxWeakCount 255 --first-stage 120 --shrinkage 1 --early-hit-rate 0.5 "
                   "-minHitRate 0.5 -numStages 2");
  workspace.model("classic", "--portable -mode CORE");
  for (const char* name : {"recipe/cascade.xml", "classic/cascade.xml"}) {
    const cv::FileStorage file((workspace / name).string(), cv::FileStorage::READ);
    for (const cv::FileNode stage : file["cascade"]["stages"]) {
      CHECK(std::abs(stage["stageThreshold"].real()) < 8);
      CHECK(stage["weakClassifiers"].size() <= 255);
      for (const cv::FileNode stump : stage["weakClassifiers"]) {
        CHECK(stump["leafValues"].size() == 2);
        CHECK(std::abs(stump["internalNodes"][3].real()) < 8);
      }
    }
    REQUIRE(file["cascade"]["features"].size() > 5);
    for (const cv::FileNode feature : file["cascade"]["features"]) {
      double sum = 0;
      for (const cv::FileNode box : feature["rects"]) sum += box[2].real() * box[3].real() * box[4].real();
      CHECK(sum == 0);
      CHECK(feature["tilted"].real() == 0);
    }
    CHECK_CONTAINS(readFile(workspace / name), " -1.</_>");
  }
}

TEST_CASE("A recipe on annotated pictures finds new faces, and points out a face that has no label",
          "[long]") {
  const Inputs inputs;
  cv::RNG random(5);
  std::string info;
  Rect unlabelled;
  for (int i = 0; i < 20; ++i) {
    Scene scene = drawScene(random);
    const std::string name = fmt::format("{}{}.pgm", i == 7 ? "=" : "", i);
    put(inputs / name, scene.image);
    if (i == 7) {
      unlabelled = asRect(scene.faces[5]);
      scene.faces.erase(scene.faces.begin() + 5);
    }
    info += fmt::format("{} {}", name, scene.faces.size());
    for (const cv::Rect& face : scene.faces)
      info += fmt::format(" {} {} {} {}", face.x, face.y, face.width, face.height);
    info += "\n";
  }
  inputs.text("info", info);
  const ProcessResult result = runIn(inputs.path(),
                                     "train-cascade --positives info -data out -numPos 1500 -numNeg 1500 "
                                     "--mine 30 -maxWeakCount 60 --stage-features 1024 --no-refiner");
  CHECK_CONTAINS(result.output, "RECIPE balanced:\n  -w 21 -h 21 -featureType LBP -numPos 1500");
  CHECK_CONTAINS(result.errors, "held out: 48 of 239 objects");
  const Scene scene = drawScene(random);
  const std::vector<Rect> boxes = detectWithOpenCv(inputs / "out/cascade.xml", asView(scene.image));
  CHECK(countFound(scene.faces, boxes) >= 11);
  CHECK(boxes.size() < 20);

  CHECK(!cv::imread((inputs / "out/strongest-negatives.png").string()).empty());
  const std::string row = readTextLines(inputs / "out/strongest-negatives.csv").at(1).text;
  const std::vector<std::string_view> cells = splitWords(row, ",");
  CHECK(fs::equivalent(inputs / std::string(cells.at(0)), inputs / "=7.pgm"));
  CHECK(!row.starts_with('='));
  const auto cell = [&](int i) { return std::stoi(std::string(cells.at(i))); };
  CHECK(overlap({cell(1), cell(2), cell(3), cell(4)}, unlabelled) > 0.5);
}

TEST_CASE("One positive is enough, with a warning that none is held out") {
  const RecipeWorkspace workspace;
  cv::RNG random(1);
  put(workspace / "one/logo.png", drawClutter({30, 20}, random));
  const ProcessResult result = runIn(workspace.path(),
                                     "train-cascade --positives one --negatives bg -data out -numPos 200 "
                                     "-numNeg 200 --mine 1 -numStages 2 --refiner-steps 2");
  CHECK(result.exitCode == 0);
  CHECK_CONTAINS(result.errors, "no object can be held out");
}

}  // namespace cascade::test
