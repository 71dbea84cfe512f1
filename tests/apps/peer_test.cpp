// Against the real opencv_traincascade 3.4.9.

#include <fmt/format.h>

#include <regex>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

ProcessResult runPeer(const Workspace& workspace, const std::string& data, const std::string& flags) {
  fs::create_directories(workspace / data);
  return startTrainer(peerProgram(), workspace.path(), data, workspace.withDefaults(flags)).wait();
}

void skipWithoutPeer() { peerProgram(); }

void compareWithPeer(const Workspace& workspace, const std::string& flags) {
  CAPTURE(flags);
  fs::remove_all(workspace / "peer");
  const ProcessResult peer = runPeer(workspace, "peer", flags);
  const ProcessResult ours = workspace.train("ours", flags + " --restart");
  REQUIRE(ours.exitCode == 0);
  checkSameStages(workspace / "peer", peer.output, workspace / "ours", ours.output);
}

/// Without the counters that we leave out, and without times.
std::string comparable(const std::string& log) {
  return std::regex_replace(
      log, std::regex("(POS|NEG) current samples: [0-9]+\r|time: [0-9]+|[0-9]+ seconds"), "");
}

const std::string deep = " -numStages 12 -acceptanceRatioBreakValue 0.002";

}  // namespace

TEST_CASE("Haar stages equal opencv_traincascade's for each mode, boosting type and depth", "[peer]") {
  skipWithoutPeer();
  const Workspace workspace({9, 8});
  for (const char* flags : {"-mode BASIC", "-mode CORE -bt RAB", "-mode ALL -bt LB", "-mode ALL -maxDepth 2",
                            "-bt RAB -maxDepth 3", "-mode CORE -bt LB -maxDepth 4"}) {
    compareWithPeer(workspace, flags + deep);
  }
}

TEST_CASE("LBP stages equal opencv_traincascade's for each boosting type and depth", "[peer]") {
  skipWithoutPeer();
  const Workspace workspace({15, 15});
  for (const char* flags : {"-bt GAB", "-bt LB", "-maxDepth 2", "-bt LB -maxDepth 3"}) {
    compareWithPeer(workspace, fmt::format("-featureType LBP {}{}", flags, deep));
  }
}

TEST_CASE("Stages equal opencv_traincascade's for other rates, trimming and limits", "[peer]") {
  skipWithoutPeer();
  const Workspace workspace({8, 8});
  for (const char* flags : {"-weightTrimRate 1", "-weightTrimRate 0.7 -minHitRate 0.95",
                            "-minHitRate 0.999 -maxFalseAlarmRate 0.2", "-maxWeakCount 2",
                            "-numPos 30 -numNeg 20", "-weightTrimRate 0.001 -numStages 3"}) {
    compareWithPeer(workspace, deep + " " + flags);
  }
}

TEST_CASE("Stages equal opencv_traincascade's for odd windows and images, and round the whole stream",
          "[peer]") {
  skipWithoutPeer();
  for (const Size window : {Size{13, 5}, {6, 11}}) {
    const Workspace workspace(
        window, 500,
        {{61, 47}, {4, 90}, window, {window.width + 3, 130}, {301, window.height + 1}, {33, 35}});
    writeFileAtomically(workspace / "bg.txt", "missing.png\n# comment\n" + readFile(workspace / "bg.txt"));
    for (const char* flags : {"-featureType LBP", "-mode ALL"}) compareWithPeer(workspace, flags + deep);
    CHECK_CONTAINS(workspace.train("again", "-featureType LBP" + deep).errors, "negatives start to repeat");
  }
}

TEST_CASE("Standard output and both model formats equal opencv_traincascade's", "[peer]") {
  skipWithoutPeer();
  const Workspace workspace({8, 8});
  for (const std::string flags :
       {"-featureType LBP -precalcValBufSize 77 -numStages 3 -maxFalseAlarmRate 0.1 -maxWeakCount 3",
        "-mode ALL -maxDepth 2 -numStages 9 -acceptanceRatioBreakValue 0.1"}) {
    CAPTURE(flags);
    fs::remove_all(workspace / "out");
    const ProcessResult peer = runPeer(workspace, "out", flags);
    const std::string model = readFile(workspace / "out/cascade.xml");
    const ProcessResult ours = workspace.train("out", flags + " --restart");
    CHECK(comparable(ours.output) == comparable(peer.output));
    CHECK(readFile(workspace / "out/cascade.xml") == model);
  }
  // Without our checkpoints, both export the same rounded leaves.
  for (const char* name : {"checkpoint0.xml", "checkpoint1.xml"}) fs::remove(workspace / "out" / name);
  const ProcessResult peer = runPeer(workspace, "out", "-numStages 2 -baseFormatSave");
  // OpenCV 3 and 4 break the first line differently.
  const auto oldFormat = [&] {
    return std::regex_replace(readFile(workspace / "out/cascade.xml"), std::regex(">\\s+<"), "><");
  };
  const std::string peerModel = oldFormat();
  CHECK(workspace.train("out", "-numStages 2 -baseFormatSave").output == peer.output);
  CHECK(oldFormat() == peerModel);
}

TEST_CASE("A folder that opencv_traincascade began goes on as opencv_traincascade would go on", "[peer]") {
  skipWithoutPeer();
  const Workspace workspace({8, 8});
  runPeer(workspace, "peer", "-numStages 9 -acceptanceRatioBreakValue 0.25");
  fs::copy(workspace / "peer", workspace / "ours");
  const ProcessResult peer = runPeer(workspace, "peer", deep);
  const ProcessResult ours = workspace.train("ours", deep);
  CHECK_CONTAINS(ours.errors, "has no checkpoint");
  REQUIRE(fs::exists(workspace / "peer/stage3.xml"));
  checkSameStages(workspace / "peer", peer.output, workspace / "ours", ours.output);
}

}  // namespace cascade::test
