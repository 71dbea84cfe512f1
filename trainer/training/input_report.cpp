#include "trainer/training/input_report.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for_each.h>

#include <atomic>
#include <map>
#include <unordered_map>

#include "samples/windows/contact_sheet.hpp"
#include "samples/windows/negative_stream.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/training/folder/resume.hpp"
#include "trainer/training/inputs/flat_positives.hpp"
#include "trainer/training/inputs/training_inputs.hpp"
#include "trainer/training/recipe/extension.hpp"

namespace cascade {
namespace {

/// Tells which items have the pixels of an earlier one.
class DuplicateFinder {
 public:
  bool isNew(uint64_t hash, const std::string& origin, Findings& findings) {
    const auto [first, inserted] = firstWith_.try_emplace(hash, origin);
    if (!inserted) findings.push_back({Flaw::duplicate, fmt::format("{} = {}", origin, first->second)});
    return inserted;
  }

 private:
  std::unordered_map<uint64_t, std::string> firstWith_;
};

std::string findingLines(const Findings& findings) {
  constexpr size_t shown = 10;
  std::string text = findings.empty() ? "  no flaws\n" : "";
  for (const std::string& line : summarise(findings, shown, "\n    ")) text += fmt::format("  {}\n", line);
  return text;
}

std::string reportPositives(const Positives& positives) {
  const auto& [windows, origins, found, remarks, patches] = positives.crops;
  Findings findings = found;
  findings.insert(findings.end(), remarks.begin(), remarks.end());
  DuplicateFinder duplicates;
  for (size_t i = 0; i < windows.size(); ++i) {
    duplicates.isNew(hashBytes(std::as_bytes(std::span(windows[i], windows.window().area()))), origins[i],
                     findings);
    if (isTooFlatForHaar(windows[i], windows.window())) findings.push_back({Flaw::flat, origins[i]});
  }
  return fmt::format("positives: {} samples of {}x{} from {}\n{}", windows.size(), windows.window().width,
                     windows.window().height, positives.form, findingLines(findings));
}

std::string reportBackgrounds(const ImageStore& images, const TrainingSettings& settings) {
  const Size window = settings.params.features.window;
  Findings findings = images.set().findings;
  DuplicateFinder duplicates;
  std::map<std::pair<int, int>, uint64_t> sizes;
  size_t usable = 0;
  for (const auto& background : images.backgrounds()) {
    if (!background.size.holds(window) || background.labels.arePartial()) continue;
    ++usable;
    if (duplicates.isNew(background.hash, images.set().entries[background.entry].origin, findings)) {
      ++sizes[{background.size.width, background.size.height}];
    }
  }
  std::atomic<uint64_t> distinct = 0;
  tbb::parallel_for_each(sizes, [&](const auto& item) {
    distinct += item.second * distinctWindowCount({item.first.first, item.first.second}, window);
  });

  const double falseAlarmRate = settings.params.boosting.maxFalseAlarmRate;
  int stages = 0;
  constexpr int mostCounted = 1000;
  for (auto passing = static_cast<double>(distinct);
       passing >= settings.negativeCount && stages < mostCounted; passing *= falseAlarmRate)
    ++stages;
  const std::string shortage =
      stages < settings.stageCount
          ? fmt::format("; `num_stages` {} needs more backgrounds", settings.stageCount)
          : "";
  return fmt::format(
      "backgrounds: {} from {}\n{}distinct negative windows: {}\n"
      "stages that they can feed: about {}, at `num_neg` {} and `max_false_alarm_rate` {:g}{}\n",
      usable, images.set().form, findingLines(findings), distinct.load(), stages, settings.negativeCount,
      falseAlarmRate,
      settings.augments ? "; that is by the classic method, and a recipe makes more of them" : shortage);
}

/// A recipe turns and enlarges the backgrounds as it needs, so the estimate of stages is of the classic
/// method.
TrainingSettings asClassic(const WindowSet& positives, TrainingSettings settings) {
  if (!settings.augments) return settings;
  settings.negativeCount = settings.given.numNeg.value_or(negativeCountFor(positives.size()));
  if (!settings.given.maxFalseAlarmRate)
    settings.params.boosting.maxFalseAlarmRate = BoostParams().maxFalseAlarmRate;
  return settings;
}

std::string reportMemory(const ImageStore& images, const StageSize& stage, const HostBudget& budget) {
  const size_t all = images.pixelCount() + stage.workingBytes + stage.codeBytes();
  const auto mebibytes = [](size_t bytes) { return divideUp<size_t>(bytes, 1 << 20); };
  return fmt::format(
      "memory: {} MiB, of which {} for backgrounds and {} for {} features; the budget is {} MiB{}\n",
      mebibytes(all), mebibytes(images.pixelCount()), mebibytes(stage.codeBytes()), stage.features,
      budget.total() >> 20,
      images.pixelCount() > budget.forImages() || all > budget.total()
          ? ", so on the CPU some will be recomputed, which is slower"
          : "");
}

}  // namespace

std::string inputReport(const TrainingSettings& asked, const Runtime& runtime) {
  const TrainOptions& given = asked.given;
  std::optional<ModelParams> saved =
      given.folder.empty() || given.restart ? std::nullopt : TrainingFolder(given.folder).params();
  if (saved) overriddenOptions(asked, *saved, runtime.log);
  if (!saved && !given.extend.empty()) saved = paramsToExtend(readRunnableModel(given.extend), asked);
  const Positives positives =
      readPositives(asked, saved ? std::optional(saved->features.window) : std::nullopt, runtime);
  const WindowSet& windows = positives.crops.windows;
  TrainingSettings settings = fittedTo(positives.crops, asked, runtime.log);
  if (saved) settings.params = *saved;
  const HostBudget budget(runtime.memory);
  const ImageStore images =
      readNegatives(settings, positives, settings.annotatedAs, budget, runtime).backgrounds;

  const std::filesystem::path sheet = given.folder / "contact-sheet.png";
  constexpr double enlargement = 2;
  const size_t shown =
      writeContactSheet(runtime.guard->open(sheet, outputs::contactSheet), windows, enlargement);
  return reportPositives(positives) + reportBackgrounds(images, asClassic(windows, settings)) +
         reportMemory(images, StageSize(settings, windows.size()), budget) +
         fmt::format("contact sheet: {}, with {} of the positives\n", sheet.string(), shown);
}

}  // namespace cascade
