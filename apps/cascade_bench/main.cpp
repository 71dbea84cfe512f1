#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <opencv2/core/utility.hpp>
#include <regex>

#include "apps/cascade_bench/detection_bench.hpp"
#include "apps/cascade_bench/feature_bench.hpp"
#include "apps/cascade_bench/measuring.hpp"
#include "apps/cascade_bench/scan_bench.hpp"
#include "apps/cascade_bench/suite_bench.hpp"
#include "apps/common/child_process.hpp"
#include "apps/common/program.hpp"
#include "features/base/errors.hpp"

namespace cascade {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::map<std::string, Words> workloads() {
  return {{"quick-lbp", {"-featureType", "LBP", "-numPos", "5000", "-numNeg", "3000", "-numStages", "12"}},
          {"quick-haar", {"-numPos", "1000", "-numNeg", "600", "-acceptanceRatioBreakValue", "0.2"}},
          {"faces-lbp", {"-featureType", "LBP", "-numPos", "5000", "-numNeg", "3000", "-numStages", "20"}},
          {"faces-haar", {"-numPos", "5000", "-numNeg", "3000", "-numStages", "16"}},
          {"fast", {"--recipe", "fast"}},
          {"balanced", {"--recipe", "balanced"}},
          {"best", {"--recipe", "best"}}};
}

struct BenchOptions {
  std::string data;
  Words workloads{"quick-lbp", "quick-haar", "faces-lbp", "faces-haar"};
  std::string device = "auto";
  int threads = -1;
  int runs = 3;
  std::string peer;
  Words models;
  Words scanned;
  std::string frame;
  Words features;
  SuiteOptions suite;
};

ProcessResult trainOnce(const std::string& program, const BenchOptions& options, const std::string& workload,
                        const Words& extra) {
  const ScratchFolder folder;
  Words command{program, "-data", folder.path().string(), "-vec", "positives.vec", "-bg", "bg.txt"};
  for (const Words& words : {workloads().at(workload), extra})
    command.insert(command.end(), words.begin(), words.end());
  if (options.threads > 0) command.insert(command.end(), {"-numThreads", std::to_string(options.threads)});
  ProcessResult result = ChildProcess(command, options.data).wait();
  if (result.exitCode != 0 || !fs::exists(folder / "cascade.xml")) {
    throw Error("{} left no model for {} (exit code {}):\n{}", program, workload, result.exitCode,
                result.errors);
  }
  return result;
}

std::string capture(const std::string& log, const std::string& pattern) {
  std::smatch match;
  if (!std::regex_search(log, match, std::regex(pattern)))
    throw Error("train-cascade logged no \"{}\"", pattern);
  return match[1];
}

/// The median run's row of the table.
std::string measure(const BenchOptions& options, const std::string& workload) {
  const std::string trainer = programBeside("train-cascade");
  std::vector<ProcessResult> runs(options.runs);
  for (ProcessResult& run : runs)
    run = trainOnce(trainer, options, workload, {"--device", options.device, "--log-level", "debug"});
  std::ranges::sort(runs, {}, &ProcessResult::wallTime);
  const ProcessResult& median = runs[runs.size() / 2];
  const double total = median.wallTime.count();

  std::vector<double> parts{total};
  for (const char* part : {"decoding", "mining", "evaluation", "search", "saving"}) {
    parts.push_back(std::stod(capture(median.errors, fmt::format("seconds:.* {} ([0-9.]+)", part))));
    parts.front() -= parts.back();
  }
  std::string peer = "| ";
  if (!options.peer.empty() && workloads().at(workload).front() != "--recipe") {
    // Caches that hold every feature, with which the peer is at its fastest.
    const Words caches{"-precalcValBufSize", "5200", "-precalcIdxBufSize", "2600"};
    const double seconds =
        trainOnce(fs::absolute(options.peer).string(), options, workload, caches).wallTime.count();
    peer = fmt::format("{:.1f} | {:.0f}× ", seconds, seconds / total);
  }
  return fmt::format("| {} | {} | {:.2f} | {:.2f}–{:.2f} | {:.2f} | {} | {}|", workload,
                     capture(median.errors, "device: ([^(\n]*[^(\n ])"), total, runs.front().wallTime.count(),
                     runs.back().wallTime.count(), fmt::join(parts, " | "), median.peakBytes >> 20, peer);
}

void benchInProcess(const BenchOptions& options) {
  const std::optional<DeviceChoice> device = parseDevice(options.device);
  if (!device) throw UsageError("--device cannot be {}", options.device);
  const auto asked = [&](const char* name) { return std::ranges::count(options.features, name) > 0; };
  if (asked("hog") && options.frame.empty()) throw UsageError("--features hog needs --frame");
  if (asked("surf") && options.data.empty()) throw UsageError("--features surf needs --data");
  const auto threads = limitThreads(options.threads);
  cv::setNumThreads(options.threads);
  if (!options.models.empty()) benchDetection(options.models, options.frame, *device);
  const std::string backgrounds = (fs::path(options.data) / "bg.txt").string();
  if (!options.scanned.empty()) benchScan(options.scanned, backgrounds, *device, options.runs);
  for (const std::string& name : options.features) {
    printNow("\n");
    if (name == "hog") benchHog(options.frame, openDevice(*device));
    if (name == "surf") benchSurf(backgrounds, openDevice(*device));
    if (name == "filter") benchFilters(openDevice(*device), Device(options.device == "cpu" ? "cpu" : "auto"));
  }
}

void run(int argc, char** argv) {
  BenchOptions options;
  CLI::App app("Times whole runs of train-cascade, and prints a Markdown table. Times are in seconds.",
               "cascade-bench");
  app.set_version_flag("--version", "cascade-bench " CASCADE_VERSION);
  CLI::Option* data = app.add_option("--data", options.data, "Folder with positives.vec (24x24) and bg.txt")
                          ->check(CLI::ExistingDirectory);
  CLI::Option* frame = app.add_option("--frame", options.frame, "Image or video to detect in");
  app.add_option("--detect", options.models, "Time detection with these models instead, in milliseconds")
      ->needs(frame)
      ->excludes(data);
  app.add_option("--scan", options.scanned,
                 "Time a dense scan of --data's backgrounds with these models instead")
      ->needs(data);
  app.add_option("--features", options.features,
                 "Time these instead: hog, on --frame; surf, on --data; filter")
      ->check(CLI::IsMember({"hog", "surf", "filter"}));
  SuiteOptions& suite = options.suite;
  CLI::Option* sets =
      app.add_option("--suite", suite.folder,
                     "Instead, train and score each folder in this that has a train.dat and a test.dat")
          ->check(CLI::ExistingDirectory)
          ->excludes(data, frame);
  app.add_option("--recipe", suite.recipes, "With these recipes; balanced by default")
      ->check(CLI::IsMember({"fast", "balanced", "best"}))
      ->needs(sets);
  app.add_option("--seeds", suite.seeds, "With so many seeds, from 0")
      ->check(CLI::Range(1, 1000))
      ->needs(sets);
  app.add_option("--every", suite.pictureStep, "On every N-th training picture")
      ->check(CLI::PositiveNumber)
      ->needs(sets);
  app.add_option("--flags", suite.trainerFlags,
                 "With these flags of train-cascade, as in --flags='-w 20 --shift 1'")
      ->delimiter(' ')
      ->needs(sets);
  app.add_option("--workload", options.workloads, "Which to run; all but the recipes by default")
      ->check(CLI::IsMember(workloads()));
  app.add_option("--device", options.device, "auto, cpu, cuda or cuda:N");
  app.add_option("--threads", options.threads, "CPU threads; all cores by default")
      ->check(CLI::PositiveNumber);
  app.add_option("--runs", options.runs, "Runs of each, of which the median is shown; 3 by default")
      ->check(CLI::Range(1, 1000));
  app.add_option("--peer", options.peer, "opencv_traincascade, to run once beside each")
      ->check(CLI::ExistingFile);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", error.what());
  }
  if (!suite.folder.empty()) {
    suite.device = options.device;
    suite.threads = options.threads;
    return benchSuite(suite);
  }
  if (!options.models.empty() || !options.scanned.empty() || !options.features.empty())
    return benchInProcess(options);
  if (options.data.empty()) throw UsageError("--data is required, or --suite, --detect or --features");
  printTableHead({"workload", "device", "total", "range", "start-up and exit", "decoding", "mining",
                  "feature evaluation", "search", "saving", "peak MiB", "peer", "ratio"});
  for (const std::string& workload : options.workloads) {
    fmt::print("{}\n", measure(options, workload));
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("cascade-bench", [&] { cascade::run(argc, argv); });
}
