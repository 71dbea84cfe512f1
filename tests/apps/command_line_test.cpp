#include "apps/train_cascade/command_line.hpp"

#include <fmt/ranges.h>

#include "apps/create_samples/command_line.hpp"
#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/runs.hpp"
#include "trainer/model/model_files.hpp"

namespace cascade::test {
namespace {

TrainCommand parse(const std::string& flags) {
  return TrainCommand(wordsOf("-data d -vec v -bg b " + flags));
}

std::string settings(const TrainCommand& command) {
  const TrainingSettings& options = command.settings;
  return fmt::format("{} {} {} {} {} {} {}", options.given.folder.string(), options.positiveCount,
                     options.negativeCount, options.stageCount, options.given.baseFormatSave, command.quiet,
                     paramsXml(options.params));
}

}  // namespace

TEST_CASE("The defaults are those of opencv_traincascade") {
  const TrainCommand spelledOut = parse(
      "-numPos 2000 -numNeg 1000 -numStages 20 -precalcValBufSize 1024 -precalcIdxBufSize 1024 -stageType "
      "BOOST "
      "-acceptanceRatioBreakValue -1 -featureType HAAR -w 24 -h 24 -bt GAB -minHitRate 0.995 "
      "-maxFalseAlarmRate 0.5 "
      "-maxDepth 1 -maxWeakCount 100 -mode BASIC");
  CHECK(settings(parse("")) == settings(spelledOut));
  CHECK(spelledOut.warnings.empty());
  CHECK(parse("").settings.params.boosting.weightTrimRate == 0.95);
  CHECK(parse("-weightTrimRate 0.95").settings.params.boosting.weightTrimRate == double{0.95F});
}

TEST_CASE("Numbers are decimal, and the last repeat wins") {
  for (const char* flags : {"-numPos 5 -numPos 900", "-numPos 0 -numPos 900", "-numPos 0900", "-numPos +900",
                            "-numPos 900.0", "-numPos 900.7"}) {
    CHECK(parse(flags).settings.positiveCount == 900);
  }
  CHECK(parse("-acceptanceRatioBreakValue 10e-5").settings.acceptanceRatioBreak == 1e-4);
  CHECK(TrainCommand({"-data", "-a b=[c,d]", "-vec", "v", "-bg", "b", "-h", "30\r", "\r"}).options.folder ==
        "-a b=[c,d]");
}

TEST_CASE("Words that opencv_traincascade drops or misreads get a warning") {
  for (const auto& [flags, meaning, warning] : std::vector<std::array<std::string, 3>>{
           {"-nsplits 2 -w 20", "-w 20",
            "\"-nsplits 2\", as OpenCV's tool does; the nearest real flag is -maxDepth"},
           {"-nonsym -w 20", "-w 20", "-mode"},
           {"-mem 512", "", "-precalcValBufSize"},
           {"-numStage 5", "", "-numStages"},
           {"numNeg 5 -h 9", "-h 9", "-numNeg"},
           {"-quiet", "", "--quiet"},
           {"-foo 3", "", "\"-foo 3\", as OpenCV's tool does"},
           {"-baseFormatSave true", "-baseFormatSave", "\"true\""},
           {"-minhitrate 0.9", "-minHitRate 0.9", "-minHitRate; OpenCV's tool ignored it"},
           {"-featureType lbp", "-featureType LBP", "OpenCV's tool ignored"}}) {
    CAPTURE(flags);
    const TrainCommand command = parse(flags);
    CHECK(settings(command) == settings(parse(meaning)));
    REQUIRE(command.warnings.size() == 1);
    CHECK_CONTAINS(command.warnings[0], warning);
  }
}

TEST_CASE("A flag is suggested only where one is near") {
  CHECK(SamplesCommand({"-image", "a.png"}).warnings.at(0).ends_with("the nearest real flag is -img"));
  CHECK(!contains(SamplesCommand({"-foo"}).warnings.at(0), "nearest"));
  CHECK(errorOf([] { parse("--foo"); }) == "there is no option --foo");
}

TEST_CASE("An option that takes one value refuses a second, unless it is a flag of OpenCV's") {
  CHECK_CONTAINS(errorOf([] { parse("--seed 1 --seed=2"); }),
                 "--seed takes one value, and is given both 1 and 2");
  CHECK(parse("--seed 1 --seed 1").settings.seed == 1);
  CHECK(parse("-numPos 5 -numPos 6").settings.positiveCount == 6);
  CHECK(parse("--class a --class b").positives.reading.classes.size() == 2);
  const ScratchFolder folder;
  put(folder / "once", "seed = 1");
  put(folder / "pasted", "\u00A0\n\u00A0seed\u00A0=\u00A07\u00A0\nclass = 'a\u00A0b'");
  const TrainCommand pasted = parse("--config " + (folder / "pasted").string());
  CHECK(pasted.settings.seed == 7);
  CHECK(pasted.positives.reading.classes.at(0) == "a\u00A0b");
  put(folder / "twice", "seed = 1\nseed = 2");
  CHECK(parse("--seed 2 --config " + (folder / "once").string()).settings.seed == 2);
  CHECK_CONTAINS(errorOf([&] { parse("--config " + (folder / "twice").string()); }),
                 "twice, line 2: --seed takes one");
}

TEST_CASE("Unknown options and bad values are errors that name the flag") {
  for (const auto& [flags, message] : std::vector<std::array<std::string, 2>>{
           {"--devise cpu", "the nearest is --device"},
           {"--numPos 5", "the nearest is -numPos"},
           {"--device gpu", "--device cannot be"},
           {"--device cuda:-1", "--device cannot be"},
           {"--log-level loud", "--log-level cannot be"},
           {"--log-file=", "--log-file needs a value"},
           {"-numPos", "-numPos needs a value"},
           {"-numPos -numNeg 5", "-numPos needs a value"},
           {"-numPos many", "-numPos takes a whole number"},
           {"-numPos 1e3", "-numPos takes a whole number"},
           {"-numPos 99999999999", "too large"},
           {"-numNeg 0", "-numNeg is 0"},
           {"-numStages -3", "-numStages is -3"},
           {"-minHitRate 0,995", "-minHitRate takes a number"},
           {"-minHitRate 99.5", "-minHitRate is 99.5"},
           {"-maxFalseAlarmRate nan", "-maxFalseAlarmRate takes a number"},
           {"-maxDepth 0", "-maxDepth is 0"},
           {"-precalcValBufSize -1", "-precalcValBufSize is -1"},
           {"-w 2", "-w is 2"},
           {"-w 640 -h 480", "the limit is 65536"},
           {"-w 256 -h 256 -mode ALL", "features; stage files can number"},
           {"-bt ADA", "it takes DAB, RAB, LB, GAB"},
           {"--frame-step 0", "--frame-step is 0"},
           {"-featureType HOG", "OpenCV 3 and later cannot load"}}) {
    CHECK_CONTAINS(errorOf([given = flags] { parse(given); }), message);
  }
  CHECK_CONTAINS(errorOf([] { TrainCommand({"-data", "d", "-bg", "b"}); }), "-vec is required");
}

TEST_CASE("A file of options means what the same flags mean, and the command line overrides it") {
  const ScratchFolder folder;
  const auto withFile = [&](const std::string& text, const std::string& flags = "") {
    writeFileAtomically(folder / "options", text);
    return parse(fmt::format("{} --config {}", flags, (folder / "options").string()));
  };
  const std::string expected = settings(parse("-numPos 7 -featureType LBP --quiet"));
  for (const char* text : {"numPos = 7\nfeatureType = \"LBP\"\nquiet = true\nbaseFormatSave = false\n",
                           "\xEF\xBB\xBF-numPos\t7 # few\r\n\r\n# note\r\n-featureType LBP\r\n--quiet",
                           "NUMPOS: 7\nfeaturetype='lbp'\nquiet\ndata = elsewhere\n"}) {
    CHECK(settings(withFile(text)) == expected);
  }
  CHECK(withFile("numPos = 7", "-numPos 8").settings.positiveCount == 8);
  CHECK(withFile("log-file = \"a #1.log\" # here").logFile == "a #1.log");
  CHECK_CONTAINS(errorOf([&] { withFile("\nnumPoss = 7"); }), "options, line 2: there is no option numPoss");
  CHECK_CONTAINS(errorOf([&] { withFile("numPos = 7\nnumNeg = x"); }), "options, line 2: -numNeg takes");
  CHECK_CONTAINS(errorOf([&] { withFile("numPos ="); }), "line 1: numPos needs a value");
}

TEST_CASE("Help spells flags as users type them") {
  const std::string help = TrainCommand({"--help"}).reply;
  for (const char* part : {" -numPos N=2000", " -h N=24", " -baseFormatSave", " --device"})
    CHECK_CONTAINS(help, part);
  CHECK(!contains(help, "--numPos"));
  CHECK(TrainCommand(wordsOf("")).reply == help);
  CHECK(TrainCommand({"--version"}).reply == "train-cascade " CASCADE_VERSION "\n");
}

}  // namespace cascade::test
