#include <csignal>
#include <thread>

#include "tests/support/opencv_detector.hpp"
#include "tests/support/recipes.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* slowFlags = "-numStages 8 -numThreads 1";

ChildProcess startSlowRun(const Workspace& workspace, const std::string& flags = "") {
  return startTrainer(programPath("train-cascade"), workspace.path(), "cut",
                      workspace.withDefaults(fmt::format("--device cpu {} {}", slowFlags, flags)));
}

void waitForThirdStage(const ChildProcess& child) {
  while (!contains(child.outputSoFar(), "TRAINING 2-stage"))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/// `script` has the slow run as "$@".
ProcessResult slowRunInShell(const Workspace& workspace, const std::string& script) {
  std::vector<std::string> command{"bash", "-o", "pipefail", "-c", script, "-", programPath("train-cascade")};
  std::ranges::copy(
      wordsOf(workspace.withDefaults(slowFlags) + " --device cpu -data cut -vec positives.vec -bg bg.txt"),
      std::back_inserter(command));
  return ChildProcess(command, workspace.path()).wait();
}

void checkKills(const Workspace& workspace, const std::string& flags, int kills) {
  const auto start = [&] {
    return startTrainer(programPath("train-cascade"), workspace.path(), "cut", flags);
  };
  const ProcessResult whole = start().wait();
  REQUIRE(whole.exitCode == 0);
  const std::string expected = readFile(workspace / "cut/cascade.xml");
  cv::RNG random(1);
  for (int killed = 0; killed < kills;) {
    fs::remove_all(workspace / "cut");
    // Each run but the last is killed, so most kills meet a run that is itself resuming.
    for (int exitCode = -1; exitCode != 0;) {
      ChildProcess child = start();
      std::this_thread::sleep_for(whole.wallTime * random.uniform(0., 1.));
      if (killed < kills) kill(child.id(), SIGKILL);
      const ProcessResult result = child.wait();
      exitCode = result.exitCode;
      CAPTURE(flags, killed, result.errors);
      REQUIRE((exitCode == 0 || exitCode == 128 + SIGKILL));
      if (exitCode != 0) ++killed;
      if (!isThere(workspace / "cut/stage0.xml")) continue;
      const bool isFinished = isThere(workspace / "cut/cascade.xml");
      CHECK_NOTHROW(OpenCvDetector(workspace / (isFinished ? "cut/cascade.xml" : "cut/cascade-partial.xml")));
    }
    REQUIRE(readFile(workspace / "cut/cascade.xml") == expected);
  }
}

void checkKillsOfBothMethods(int kills) {
  const Workspace classic;
  checkKills(classic, classic.withDefaults("--device cpu -numStages 8"), kills);
  checkKills(RecipeWorkspace(), fmt::format("--recipe fast -w 12 -h 12 {}", RecipeWorkspace::cutDown), kills);
}

}  // namespace

TEST_CASE("After kill -9 at random moments the same command gives the same model", "[long]") {
  checkKillsOfBothMethods(6);
}

TEST_CASE("The same at 200 moments for each method", "[.soak]") { checkKillsOfBothMethods(200); }

TEST_CASE("A signal stops training with the code that means resume", "[long]") {
  const Workspace workspace({16, 16});
  const std::string expected = workspace.model("whole", slowFlags);
  // The tests themselves may run under nohup.
  std::signal(SIGHUP, SIG_DFL);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    fs::remove_all(workspace / "cut");
    ChildProcess child = startSlowRun(workspace, "--log-json cut/log");
    waitForThirdStage(child);
    kill(child.id(), signal);
    const ProcessResult result = child.wait();
    CHECK(result.exitCode == 75);
    CHECK_CONTAINS(result.errors, "the same command resumes");
    CHECK_CONTAINS(readFile(workspace / "cut/log"), R"({"event":"exit","code":75,)");
    CHECK(workspace.model("cut", slowFlags) == expected);
  }
  fs::remove_all(workspace / "cut");
  const std::string hangUp =
      R"(nohup "$@" >log & until grep -q 2-stage log; do :; done; kill -HUP $!; wait $!)";
  CHECK(slowRunInShell(workspace, hangUp).exitCode == 0);
}

TEST_CASE("A closed pipe stops training, and so does a signal while it is stuck", "[long]") {
  const Workspace workspace({16, 16});
  const ProcessResult piped = slowRunInShell(workspace, R"("$@" | grep -q 'TRAINING 2-stage')");
  CHECK(piped.exitCode == 75);
  CHECK_CONTAINS(piped.errors, "the output pipe was closed");
  CHECK(isThere(workspace / "cut/stage1.xml"));
  // Opening the pipe returns only once the trainer has opened it too, to read samples that never come.
  CHECK(slowRunInShell(workspace, R"(mkfifo never; "$@" -vec never & exec 3>never; kill $!; wait $!)")
            .exitCode == 75);
}

TEST_CASE("A second trainer is refused, and the first is not disturbed", "[long]") {
  const Workspace workspace({16, 16});
  ChildProcess first = startSlowRun(workspace);
  waitForThirdStage(first);
  kill(first.id(), SIGSTOP);
  const ProcessResult second = workspace.train("cut", "--restart");
  kill(first.id(), SIGCONT);
  CHECK(second.exitCode == 1);
  CHECK_CONTAINS(second.errors, "another train-cascade is training in cut");
  CHECK(first.wait().exitCode == 0);
  CHECK(readFile(workspace / "cut/cascade.xml") == workspace.model("whole", slowFlags));
}

TEST_CASE("When a file cannot be written, the finished stages stay", "[long]") {
  const Workspace workspace({16, 16});
  const ProcessResult result = slowRunInShell(workspace, R"(ulimit -f 6; "$@" --quiet)");
  CHECK(result.exitCode == 1);
  CHECK_CONTAINS(result.errors, "cannot write cut/cascade-partial.xml: File too large");
  CHECK_NOTHROW(OpenCvDetector(workspace / "cut/cascade-partial.xml"));
  CHECK_CONTAINS(workspace.train("cut", "--log-json /dev/full").errors,
                 "cannot write /dev/full: No space left");
  CHECK(workspace.model("cut", slowFlags) == workspace.model("whole", slowFlags));
}

}  // namespace cascade::test
