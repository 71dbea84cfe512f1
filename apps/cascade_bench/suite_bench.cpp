#include "apps/cascade_bench/benchmarks.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "apps/cascade_bench/measuring.hpp"
#include "apps/common/child_process.hpp"
#include "apps/common/program.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct SetResult {
  double precision = 0;  ///< the average precision
  double cost = 0;
  double seconds = 0;
  double cascadePrecision = 0;  ///< that of cascade.xml alone
  bool refused = false;         ///< train-cascade found the model to be of no use
};

std::vector<fs::path> setsIn(const fs::path& folder) {
  std::vector<fs::path> sets;
  for (const fs::path& set : fs::directory_iterator(fs::absolute(folder))) {
    if (isFile(set / "train.dat") && isFile(set / "test.dat")) sets.push_back(set);
  }
  if (sets.empty()) throw Error("no folder in {} has a train.dat and a test.dat", folder.string());
  std::ranges::sort(sets);
  return sets;
}

/// Runs one of the project's programs in the scratch folder. It may end with the code of a poor result.
ProcessResult runBeside(std::vector<std::string> command, const Context& context,
                        const ScratchFolder& scratch) {
  command.front() = programBeside(command.front());
  command.insert(command.end(), {"--device", context.device});
  ProcessResult result = ChildProcess(command, scratch.path()).wait();
  if (result.exitCode != 0 && result.exitCode != poorResultExitCode)
    throw Error("{} ended with exit code {}:\n{}", fmt::join(command, " "), result.exitCode, result.errors);
  return result;
}

SetResult measureSet(const fs::path& set, const std::string& recipe, int seed, const SuiteOptions& options,
                     const Context& context) {
  const ScratchFolder scratch;
  fs::path list = set / "train.dat";
  if (options.pictureStep > 1) {
    const std::vector<TextLine> lines = readTextLines(list);
    std::string some;
    for (size_t i = 0; i < lines.size(); i += options.pictureStep) some += lines[i].text + "\n";
    writeFileAtomically(list = scratch / "train.dat", some, Durability::unsynced);
  }
  std::vector<std::string> command{
      "train-cascade", "--positives", list.string(), "--image-root", set.string(),        "-data",
      "model",         "--recipe",    recipe,        "--seed",       std::to_string(seed)};
  if (context.threads > 0) command.insert(command.end(), {"-numThreads", std::to_string(context.threads)});
  command.insert(command.end(), options.trainerFlags.begin(), options.trainerFlags.end());
  const ProcessResult trained = runBeside(command, context, scratch);
  const bool refused = trained.exitCode != 0;
  runBeside({"validate-cascade", "--model", refused ? "model/cascade-partial.xml" : "model", "--truth",
             (set / "test.dat").string(), "--json", "figures.json"},
            context, scratch);
  const nlohmann::json figures = nlohmann::json::parse(readFile(scratch / "figures.json")).at("models").at(0);
  const nlohmann::json& alone = figures.at("parts").is_null() ? figures : figures.at("parts").at("cascade");
  return {figures.at("average_precision"), figures.at("features_per_window"), trained.wallTime.count(),
          alone.at("average_precision"), refused};
}

SetResult meanOf(const std::vector<SetResult>& results) {
  SetResult mean;
  const auto count = static_cast<double>(results.size());
  for (const SetResult& result : results) {
    mean = {mean.precision + result.precision / count, mean.cost + result.cost / count,
            mean.seconds + result.seconds / count, mean.cascadePrecision + result.cascadePrecision / count,
            mean.refused || result.refused};
  }
  return mean;
}

/// `results` has one for each seed.
void printRow(const std::string& recipe, const std::string& name, const std::vector<SetResult>& results) {
  const SetResult mean = meanOf(results);
  const auto [worst, best] = std::ranges::minmax(results, {}, &SetResult::precision);
  const std::string range =
      results.size() > 1 ? fmt::format(" ({:.3f}–{:.3f})", worst.precision, best.precision) : "";
  printResult(fmt::format("| {} | {} | {:.3f}{}{} | {:.1f} | {:.1f} | {:.3f} |\n", recipe, name,
                          mean.precision, range, mean.refused ? ", refused" : "", mean.cost, mean.seconds,
                          mean.cascadePrecision));
}

}  // namespace

void benchSuite(const SuiteOptions& options, const Context& context) {
  const std::vector<fs::path> sets = setsIn(options.folder);
  printTableHead(
      {"recipe", "set", "average precision", "features per window", "seconds", "cascade.xml alone"});
  for (const std::string& recipe : options.recipes) {
    std::vector<std::vector<SetResult>> bySeed(options.seeds);
    for (const fs::path& set : sets) {
      std::vector<SetResult> ofSet;
      for (int seed = 0; seed < options.seeds; ++seed)
        bySeed[seed].push_back(ofSet.emplace_back(measureSet(set, recipe, seed, options, context)));
      printRow(recipe, set.filename().string(), ofSet);
    }
    std::vector<SetResult> means(options.seeds);
    std::ranges::transform(bySeed, means.begin(), meanOf);
    printRow(recipe, "mean", means);
  }
}

}  // namespace cascade
