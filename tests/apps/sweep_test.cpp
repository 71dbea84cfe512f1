#include <nlohmann/json.hpp>

#include "tests/support/scenes.hpp"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Words = std::vector<std::string>;

constexpr const char* awkward = R"(it's "a" {1} $(set) & é)";

/// A data set, and the folder of results, have names that a shell or GNU parallel could misread.
struct SweepWorkspace : Scenes {
  SweepWorkspace() { writeTrainingSet(path() / awkward, {{12, 12}, 400, std::vector(3, Size{120, 100})}); }

  fs::path out() const { return path() / fmt::format("{}{{= 1 =}}out", awkward); }

  ProcessResult sweep(const Words& options, const Words& environment = {}) const {
    Words command{"env", fmt::format("PATH={}:{}", programPath("").string(), std::getenv("PATH"))};
    for (const Words& words :
         {environment,
          {fs::path(CASCADE_SOURCE_DIR) / "scripts/sweep", "--out", out(), "--truth", "truth.dat",
           "--validate-option=--frame-size=64"},
          options,
          wordsOf("-- -vec {}/positives.vec -bg {}/bg.txt --device cpu " + withDefaults(flags))})
      std::ranges::copy(words, std::back_inserter(command));
    return ChildProcess(command, path()).wait();
  }

  Json ranking() const { return Json::parse(readFile(out() / "ranking.json")); }
};

size_t countOf(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("A sweep ranks its jobs, outlives a failure, and redoes only what has changed", "[long]") {
  const SweepWorkspace workspace;
  const Words options{"--jobs", "2", "--sets", ".", awkward, "missing", "--grid", "-numStages=3,9"};
  const ProcessResult first = workspace.sweep(options);
  CAPTURE(first.errors);
  CHECK(first.exitCode == 1);
  CHECK(countOf(first.errors, ": done\n") == 4);
  CHECK_CONTAINS(first.output, fmt::format("  {} -numStages 9\n", awkward));
  CHECK_CONTAINS(first.output, "missing -numStages 3: failed: train-cascade: error: ");
  const Json ranking = workspace.ranking();
  REQUIRE(ranking.size() == 6);
  for (int i = 0; i < 3; ++i) CHECK(ranking[i].at("mean_recall") >= ranking[i + 1].at("mean_recall"));
  CHECK(ranking[0].at("mean_recall") > ranking[3].at("mean_recall"));
  const auto modelOf = [&](const Json& job) {
    return readFile(workspace.out() / "jobs" / job.at("job").get<std::string>() / "model/cascade.xml");
  };
  CHECK(readFile(workspace.out() / "best.xml") == modelOf(ranking[0]));

  writeTrainingSet(workspace / "other", {{12, 12}, 480, {{50, 50}}, 9});
  writeFileAtomically(workspace / "positives.vec", readFile(workspace / "other/positives.vec"));
  const ProcessResult second = workspace.sweep({"--sets", ".", awkward, "--grid", "-numStages=3"});
  CHECK(second.exitCode == 0);
  CHECK((countOf(second.errors, ": done\n") == 1 && countOf(second.errors, ": skipped\n") == 1));
  for (const Json& job : workspace.ranking()) {
    const bool isChanged = job.at("options") == ". -numStages 3";
    CHECK((modelOf(job) == workspace.model("direct", fmt::format("{} -numStages 3", Scenes::flags))) ==
          isChanged);
  }
}

TEST_CASE("A sweep gives each GPU its share of the jobs") {
  const SweepWorkspace workspace;
  // Each job notes its GPU, and waits until all four have one.
  makeWritableFolder(workspace / "spy");
  writeFileAtomically(workspace / "spy/train-cascade", R"sh(#!/bin/sh
case "$*" in *--input-hashes) exit ;; esac
echo "$CUDA_VISIBLE_DEVICES" >>taken
timeout 60 sh -c 'until [ "$(wc -l <taken)" = 4 ]; do sleep 0.05; done'
exit 1
)sh");
  fs::permissions(workspace / "spy/train-cascade", fs::perms::owner_all);
  workspace.sweep({"--sets", ".", "--grid", "--seed=1,2,3,4", "--jobs-per-gpu", "2"},
                  {"CUDA_VISIBLE_DEVICES=5,7", fmt::format("PATH={}:{}:{}", (workspace / "spy").string(),
                                                           programPath("").string(), std::getenv("PATH"))});
  const std::string taken = readFile(workspace / "taken");
  CHECK((countOf(taken, "5\n") == 2 && countOf(taken, "7\n") == 2));
}

TEST_CASE("Before its time limit, a Slurm task is requeued only if it has finished a stage") {
  const ScratchFolder folder;
  put(folder / "bin/scontrol", "#!/bin/sh\necho \"$@\"\n");
  fs::permissions(folder / "bin/scontrol", fs::perms::owner_all);
  put(folder / "jobs/stuck/model/stage0.xml", "");
  fs::last_write_time(folder / "jobs/stuck/model/stage0.xml",
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  put(folder / "jobs/stuck/run", "kill -USR1 $PPID");
  put(folder / "jobs/moving/run", "sleep 0.1; touch jobs/moving/stage1.xml; kill -USR1 $PPID");
  const auto outputOf = [&](int task) {
    return ChildProcess(
               {"env", fmt::format("PATH={}:{}", (folder / "bin").string(), std::getenv("PATH")),
                "SLURM_JOB_ID=7", "SLURM_ARRAY_JOB_ID=7", fmt::format("SLURM_ARRAY_TASK_ID={}", task),
                fs::path(CASCADE_SOURCE_DIR) / "scripts/sweep", "--array-task", ".", "stuck", "moving"},
               folder.path())
        .wait()
        .output;
  };
  CHECK(outputOf(0).empty());
  CHECK(outputOf(1) == "requeue 7_1\n");
}

TEST_CASE("A sweep refuses wrong options before any work") {
  const SweepWorkspace workspace;
  for (const auto& [words, cause] : {std::pair("--grid -bt", "--grid takes FLAG=A,B"),
                                     {"--jobs 0", "a whole number from 1"},
                                     {"--grid --restart=on", "--restart cannot be given"},
                                     {"--jobs 1 --jobs 2", "--jobs takes one value"},
                                     {"-numPos 5", "follow --"}}) {
    const ProcessResult result = workspace.sweep(wordsOf(words));
    CHECK(result.exitCode == 2);
    CHECK_CONTAINS(result.errors, cause);
  }
  CHECK(!isThere(workspace.out()));
  put(workspace.out() / "best.xml", "mine");
  CHECK_CONTAINS(workspace.sweep({}).errors, "best.xml is not a sweep's");
  CHECK(readFile(workspace.out() / "best.xml") == "mine");
}

}  // namespace cascade::test
