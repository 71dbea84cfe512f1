#include <csignal>
#include <thread>

#include "features/base/files.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/runs.hpp"

namespace cascade::test {

namespace fs = std::filesystem;

TEST_CASE("A killed run has flushed its rows, leaves no cascade.xml, and resumes to the same model",
          "[long]") {
  const Workspace workspace({16, 16});
  const std::string flags = "-numStages 8 -numThreads 1";
  const std::string expected = workspace.model("whole", flags);
  ChildProcess child = startTrainer(programPath("train-cascade"), workspace.path(), "cut",
                                    workspace.withDefaults("--device cpu " + flags));
  while (!contains(child.outputSoFar(), "TRAINING 2-stage"))
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  kill(child.id(), SIGKILL);
  REQUIRE(child.wait().exitCode == 128 + SIGKILL);
  CHECK(!fs::exists(workspace / "cut/cascade.xml"));
  CHECK_CONTAINS(readFile(workspace / "cut/cascade-partial.xml"), "<!-- stage 1 -->");
  CHECK(workspace.model("cut", flags) == expected);
  CHECK(!fs::exists(workspace / "cut/cascade-partial.xml"));
}

TEST_CASE("More stages extend a finished run, and fewer only export", "[long]") {
  const Workspace workspace;
  const std::string two = workspace.model("out", "-numStages 2");
  const std::string manifestOfTwo = readFile(workspace / "out/cascade-manifest.json");
  const std::string five = workspace.model("fresh", "-numStages 5");
  CHECK(workspace.model("out", "-numStages 5") == five);

  auto files = workspace.files("out");
  CHECK(files.size() == 13);
  const ProcessResult again = workspace.train("out", "-numStages 5");
  CHECK_CONTAINS(again.output, "Stages 0-4 are loaded");
  CHECK_CONTAINS(again.errors, "nothing is left to train in out. Use --restart");
  CHECK((workspace.files("out") == files));

  workspace.model("out", "-numStages 2");
  files["cascade.xml"] = two;
  files["cascade-manifest.json"] = manifestOfTwo;
  CHECK((workspace.files("out") == files));
}

TEST_CASE("A resumed run says what changed, and goes on") {
  const Workspace workspace;
  workspace.model("out", "-numStages 2 -featureType LBP");
  writeTrainingSet(workspace.path(), {{12, 12}, 500, std::vector(5, Size{100, 100}), 2});
  const ProcessResult result =
      workspace.train("out", "-numStages 3 -numNeg 200 -featureType HAAR -w 20 -maxDepth 1");
  CHECK(result.exitCode == 0);
  for (const char* warning :
       {"positive samples changed since the last stage was trained (still 500", "(4 before, 5 now)",
        "-numNeg changed from 300 to 200",
        "-featureType HAAR is ignored: out was started with -featureType LBP", "-w 20 is ignored"}) {
    CHECK_CONTAINS(result.errors, warning);
  }
  CHECK(!contains(result.errors, "-maxDepth"));
  CHECK(!contains(result.errors, "-numPos"));
  CHECK_CONTAINS(readFile(workspace / "out/cascade.xml"), "<stageNum>3<");
}

TEST_CASE("A restart deletes only the trainer's files, and only once the inputs are good", "[long]") {
  const Workspace workspace;
  workspace.model("out", "");
  writeFileAtomically(workspace / "out/stage1-notes.xml", "mine");
  const auto before = workspace.files("out");
  for (const char* flags : {"-bg missing.txt", "--device cuda:99"}) {
    CHECK(workspace.train("out", std::string("--restart ") + flags).exitCode == 1);
    CHECK((workspace.files("out") == before));
  }
  CHECK(workspace.model("out", "--restart -numStages 1 -bt LB") ==
        workspace.model("fresh", "-numStages 1 -bt LB"));
  CHECK(workspace.files("out").size() == 6);
  CHECK(readFile(workspace / "out/stage1-notes.xml") == "mine");
}

TEST_CASE("Files that training would overwrite and cannot reproduce are kept") {
  const Workspace workspace;
  const std::string model = workspace.model("out", "");
  const std::string lastStage = readFile(workspace / "out/stage3.xml");
  fs::remove(workspace / "out/stage2.xml");
  workspace.model("out", "-numNeg 100 -numStages 3");
  CHECK(readFile(workspace / "out/cascade-previous.xml") == model);
  CHECK(readFile(workspace / "out/stage3-previous.xml") == lastStage);
  CHECK(!fs::exists(workspace / "out/stage3.xml"));
}

}  // namespace cascade::test
