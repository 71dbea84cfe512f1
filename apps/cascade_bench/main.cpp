#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "apps/cascade_bench/benchmarks.hpp"
#include "apps/cascade_bench/measuring.hpp"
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

/// A field that collects any of `names`.
Field namesField(const std::string& name, Words& target, const std::vector<std::string_view>& names,
                 const std::string& help) {
  return {
      name, "NAME...", fmt::format("{}: {}", help, fmt::join(names, ", ")),
      [=, &target](const std::string& text) { target.emplace_back(names[parseChoice(name, text, names)]); },
      Field::repeats};
}

struct BenchOptions : Command {
  explicit BenchOptions(const Words& words) {
    const Fields own{
        field("data", data, "Folder with positives.vec (24x24) and bg.txt").reads("DIR"),
        namesField("workload", workloads,
                   {"quick-lbp", "quick-haar", "faces-lbp", "faces-haar", "fast", "balanced", "best"},
                   "The first four by default"),
        field("runs", runs, "Runs of each, of which the median is shown", {1, 1000}),
        field("peer", original, "opencv_traincascade, to run once beside each").reads("FILE"),
        field("frame", frame, "Image or video to detect in").reads("FILE"),
        field("frames", frames, "For --detect, in place of --frame: pictures to time at 640x480")
            .reads("PATH"),
        field("detect", models, "Instead, time detection in --frame with these models, in milliseconds"),
        field("scan", scanned, "Instead, time a dense scan of --data's backgrounds with these models"),
        namesField("features", features, {"hog", "surf", "filter"},
                   "Instead, time HOG on --frame, SURF on --data, or filters"),
        field("suite", suite.folder,
              "Instead, train and score each folder in this that has a train.dat and a test.dat")
            .reads("DIR"),
        namesField("recipe", suite.recipes, {"fast", "balanced", "best"}, "For --suite; balanced by default"),
        field("seeds", suite.seeds, "For --suite: so many seeds, from 0", {1, 1000}),
        field("every", suite.pictureStep, "For --suite: take every N-th training picture", {1}),
        {"flags", "TEXT", "For --suite: flags of train-cascade, as in --flags='-w 20 --shift 1'",
         [this](const std::string& text) {
           for (const std::string_view word : splitWords(text)) suite.trainerFlags.emplace_back(word);
         },
         Field::repeats}};
    parse({"cascade-bench",
           "Times whole runs of train-cascade, and prints a Markdown table. Times are in seconds.", own,
           "device threads", true},
          words);
    if (!operands.empty()) throw UsageError("{} belongs to no option", operands.front().string());
    const auto needs = [&](bool asked, const std::string& what, const char* name) {
      if (asked && !given.contains(name)) throw UsageError("{} needs --{}", what, name);
    };
    needs((!models.empty() && frames.empty()) || std::ranges::count(features, "hog") > 0, "this benchmark",
          "frame");
    needs(!scanned.empty() || std::ranges::count(features, "surf") > 0, "this benchmark", "data");
    for (const char* name : {"recipe", "seeds", "every", "flags"})
      needs(given.contains(name), "--" + std::string(name), "suite");
    if (workloads.empty()) workloads = {"quick-lbp", "quick-haar", "faces-lbp", "faces-haar"};
    if (suite.recipes.empty()) suite.recipes = {"balanced"};
  }

  std::string data, original, frame, frames;
  Words workloads, features;
  int runs = 3;
  std::vector<fs::path> models, scanned;
  SuiteOptions suite;
};

ProcessResult trainOnce(const std::string& program, const BenchOptions& options, const std::string& workload,
                        const Words& extra) {
  const ScratchFolder folder;
  Words command{program, "-data", folder.path().string(), "-vec", "positives.vec", "-bg", "bg.txt"};
  for (const Words& words : {workloads().at(workload), extra})
    command.insert(command.end(), words.begin(), words.end());
  if (options.context.threads > 0)
    command.insert(command.end(), {"-numThreads", std::to_string(options.context.threads)});
  ProcessResult result = ChildProcess(command, options.data).wait();
  if (result.exitCode != 0 || !fs::exists(folder / "cascade.xml")) {
    throw Error("{} left no model for {} (exit code {}):\n{}", program, workload, result.exitCode,
                result.errors);
  }
  return result;
}

/// The first event of each kind in a JSON log.
std::map<std::string, nlohmann::json> eventsIn(const fs::path& log) {
  std::map<std::string, nlohmann::json> events;
  for (const TextLine& line : readTextLines(log)) {
    const nlohmann::json event = nlohmann::json::parse(line.text);
    events.emplace(event.at("event"), event);
  }
  return events;
}

/// The median run's row of the table.
std::string measure(const BenchOptions& options, const std::string& workload) {
  const std::string trainer = programBeside("train-cascade");
  const ScratchFolder logs;
  std::vector<std::pair<ProcessResult, fs::path>> runs(options.runs);
  for (int number = 0; auto& [result, log] : runs) {
    log = logs / std::to_string(number++);
    result = trainOnce(trainer, options, workload,
                       {"--device", options.context.device, "--log-json", log.string()});
  }
  std::ranges::sort(runs, {}, [](const auto& run) { return run.first.wallTime; });
  const ProcessResult& median = runs[runs.size() / 2].first;
  const auto events = eventsIn(runs[runs.size() / 2].second);
  const std::string device = events.at("start").at("device");
  const double total = median.wallTime.count();

  std::vector<double> parts{total};
  for (const char* part : {"decoding", "mining", "evaluation", "search", "saving"}) {
    parts.push_back(events.at("timings").at(part));
    parts.front() -= parts.back();
  }
  std::string comparison = "| ";
  if (!options.original.empty() && workloads().at(workload).front() != "--recipe") {
    // Caches that hold every feature, with which opencv_traincascade is at its fastest.
    const Words caches{"-precalcValBufSize", "5200", "-precalcIdxBufSize", "2600"};
    const double seconds =
        trainOnce(fs::absolute(options.original).string(), options, workload, caches).wallTime.count();
    comparison = fmt::format("{:.1f} | {:.0f}× ", seconds, seconds / total);
  }
  return fmt::format("| {} | {} | {:.2f} | {:.2f}–{:.2f} | {:.2f} | {} | {}|", workload,
                     device.substr(0, device.find(" (")), total, runs.front().first.wallTime.count(),
                     runs.back().first.wallTime.count(), fmt::join(parts, " | "), median.peakBytes >> 20,
                     comparison);
}

void benchInProcess(const BenchOptions& options) {
  const Context& context = options.context;
  const Runtime runtime = openRuntime(context);
  if (!options.models.empty() && options.frames.empty())
    benchDetection(options.models, options.frame, context);
  if (!options.models.empty() && !options.frames.empty())
    benchFrames(options.models, options.frames, context);
  const std::string backgrounds = (fs::path(options.data) / "bg.txt").string();
  if (!options.scanned.empty()) benchScan(options.scanned, backgrounds, context, options.runs);
  for (const std::string& name : options.features) {
    printNow("\n");
    if (name == "hog") benchHog(options.frame, runtime.openDevice());
    if (name == "surf") benchSurf(backgrounds, runtime.openDevice());
    if (name == "filter")
      benchFilters(runtime.openDevice(), Device(options.context.device == "cpu" ? "cpu" : "auto"));
  }
}

void run(const Words& words) {
  BenchOptions options(words);
  if (!startProgram(options)) return;
  if (!options.suite.folder.empty()) return benchSuite(options.suite, options.context);
  if (!options.models.empty() || !options.scanned.empty() || !options.features.empty())
    return benchInProcess(options);
  if (options.data.empty()) throw UsageError("--data is required, or --suite, --detect or --features");
  printTableHead({"workload", "device", "total", "range", "start-up and exit", "decoding", "mining",
                  "feature evaluation", "search", "saving", "peak MiB", "opencv_traincascade", "ratio"});
  for (const std::string& workload : options.workloads) printNow(measure(options, workload) + "\n");
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  return cascade::runProgram("cascade-bench", [&] { cascade::run({argv + 1, argv + argc}); });
}
