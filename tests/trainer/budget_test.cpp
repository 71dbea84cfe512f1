#include "tests/support/recipes.hpp"
#include "trainer/checks/check_context.hpp"
#include "trainer/training/inputs/host_budget.hpp"
#include "trainer/training/method/time_estimate.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade::test {
namespace {

MachineLimits limitsOf(const std::map<std::string, std::string>& files) {
  const ScratchFolder root;
  for (const auto& [name, text] : files) {
    makeWritableFolder((root / name).parent_path());
    writeFileAtomically(root / name, text, Durability::unsynced);
  }
  return readMachineLimits(root.path());
}

}  // namespace

TEST_CASE("The tightest cgroup sets the limits, in either version") {
  const MachineLimits second = limitsOf({{"proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n"},
                                         {"proc/self/cgroup", "0::/job 7/step:0\n"},
                                         {"sys/fs/cgroup/job 7/memory.max", "5000\n"},
                                         {"sys/fs/cgroup/job 7/cpu.max", "max 100000\n"},
                                         {"sys/fs/cgroup/job 7/step:0/memory.max", "max\n"},
                                         {"sys/fs/cgroup/job 7/step:0/cpu.max", "250000 100000\n"}});
  CHECK((second.freeBytes == 8'192'000 && second.allottedBytes == 5000 && second.allottedCores == 3));
  const MachineLimits inContainer =
      limitsOf({{"proc/self/cgroup", "5:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n"},
                {"sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n"},
                {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}});
  CHECK((inContainer.allottedBytes == 7000 && inContainer.allottedCores == 1));
  const MachineLimits none = limitsOf({{"proc/self/cgroup", "1:cpu:/\n"},
                                       {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                                       {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}});
  CHECK((none.allottedBytes == SIZE_MAX && none.allottedCores == INT32_MAX));
}

TEST_CASE("A GPU without memory of its own, and the checks, keep within the host's budget") {
  constexpr size_t gibibyte = 1 << 30;
  const HostBudget budget({.bytes = 4 * gibibyte}, {});
  CHECK(budget.forImages() + 2 * budget.forUncachedImages() + budget.forSharedGpu() < budget.total());
  CHECK(budget.forImages() + budget.forChecks() < budget.total());
  const StageSize stage({}, 2000);
  CHECK(budget.forCodes(stage, gibibyte) < budget.forCodes(stage) - gibibyte / 2);
  CHECK_THROWS_AS(budget.forCodes(stage, 4 * gibibyte), PastLimit);

  constexpr size_t frame = size_t{1920} * 1080;
  CHECK(std::cmp_equal(CheckBudget(1000 * gibibyte, 0, frame).workers, allowedThreads()));
  CHECK(CheckBudget(gibibyte / 8, 0, frame).workers == 1);
  CHECK(CheckBudget(gibibyte, 16 * gibibyte, frame).fitsDevice);
  CHECK(!CheckBudget(gibibyte, gibibyte / 16, frame).fitsDevice);
}

TEST_CASE("A budget is what the flag says, within what is allotted") {
  const auto totalOf = [](const std::string& text, MachineLimits machine) {
    return HostBudget(text.empty() ? MemoryLimit() : parsed<MemoryLimit>("memory", text), machine).total();
  };
  for (const char* text : {"1.5G", "1536", " 1536 MiB", "1.5gb"}) CHECK(totalOf(text, {}) == 1536 << 20);
  CHECK(totalOf("", {3000}) == 2000);
  CHECK(totalOf("", {3000, 1000}) == 900);
  CHECK(totalOf("1G", {3000, 1000}) == 900);
  CHECK(totalOf("25%", {4000}) == 1000);
  for (const char* text : {"0", "-1G", "101%", "4 GiBs", "1,5G", "G", "1e30"})
    CHECK_CONTAINS(errorOf([&] { totalOf(text, {}); }), "it takes a size");
}

TEST_CASE("With no memory for any cache the model is the same, and too low a limit in bytes is refused",
          "[long]") {
  const RecipeWorkspace workspace;
  CHECK(workspace.model("tight", "--memory 0.001%") == workspace.model("roomy", ""));
  CHECK(workspace.cooked("tight", "--restart -numStages 3 --memory 0.001%") ==
        workspace.cooked("roomy", "--restart -numStages 3"));
  const ProcessResult refused = workspace.train("none", "--memory 20M");
  CHECK(refused.exitCode == 1);
  CHECK_CONTAINS(refused.errors, "has a budget of 20 MiB. Raise --memory");
  CHECK(!isThere(workspace / "none"));
}

TEST_CASE("A long run gets an estimate, with the options that shorten it") {
  TrainingSettings options;
  options.positiveCount = 500;
  options.stageCount = 12;
  const RunResources twoCores{.threads = 2, .codeBytes = size_t{4} << 30, .backgroundPixels = 177'000'000};
  CHECK(adviceOnLongRun(options, twoCores).empty());
  options.params.features = {.window = {80, 40}, .mode = HaarMode::all};
  const std::string advice = withFlags(adviceOnLongRun(options, twoCores));
  for (const char* part : {"this run will take ", " minutes", "on a GPU", "-featureType LBP", "-w 40 -h 20",
                           "8 GiB more --memory"})
    CHECK_CONTAINS(advice, part);
  CHECK(!contains(advice, "-acceptanceRatioBreakValue"));
}

}  // namespace cascade::test
