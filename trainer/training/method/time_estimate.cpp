#include "trainer/training/method/time_estimate.hpp"

#include <fmt/ranges.h>

#include <map>

#include "trainer/training/inputs/host_budget.hpp"
#include "trainer/training/method/classic_trainer.hpp"

namespace cascade {
namespace {

/// Nanoseconds, from the runs in docs/performance.md. A cell is one feature of one sample.
struct Pace {
  double encodingACell;
  double searchingACell;
  double scanningAWindow;
};

Pace paceOf(const RunResources& resources) {
  const auto threads = static_cast<double>(resources.threads);
  return resources.gpu ? Pace{0.007, 0.0012, 0.5} : Pace{1.2 / threads, 0.25 / threads, 35 / threads};
}

/// A recipe's whole run passes about this share of the windows, in so many stages.
constexpr double usualLastRatio = 1e-6;
constexpr int usualStages = 14;

/// Of a recipe's first stages, the last of which has this acceptance ratio.
double recipeSeconds(const TrainingSettings& settings, const RunResources& resources, size_t stages,
                     double ratio) {
  const RecipeSettings& recipe = settings.recipe;
  const StageSize size(settings, resources.positivesOffered);
  const Pace pace = paceOf(resources);
  const auto samples = static_cast<double>(size.samples);
  const double cellsOfAStump =
      static_cast<double>(std::min<size_t>(size.features, recipe.stumps.featuresPerStump)) *
      std::min<double>(samples, recipe.stumps.samplesPerStump);
  // Nanoseconds that no device shortens: to paint or cut out a sample, and to weigh one for a stump.
  const double drawingASample = 8000 / static_cast<double>(resources.threads);
  constexpr double weighingASample = 8;
  double nanoseconds = 0;
  double stumps = recipe.featureBudget / 3;
  for (size_t stage = 0; stage < stages; ++stage, stumps *= recipe.stageGrowth) {
    stumps = std::min<double>(stumps, settings.params.boosting.maxWeakCount);
    nanoseconds += samples * (drawingASample + static_cast<double>(size.features) * pace.encodingACell) +
                   stumps * (2 * cellsOfAStump * pace.searchingACell + samples * weighingASample);
  }
  const auto windows = static_cast<double>(windowsToMine(recipe, resources.backgroundPixels));
  // Early stages scan the first backgrounds again and again.
  const double scanned = std::min(windows, settings.negativeCount / ratio) +
                         std::clamp(windows / 10, std::min(windows, 20e6), 100e6) * std::log10(1 / ratio) / 3;
  nanoseconds += (stages > 0 ? scanned : 0) * pace.scanningAWindow;
  return 1e-9 * nanoseconds * (trainsTrialModel(settings, resources.positivesOffered) ? 2 : 1);
}

double recipeSeconds(const TrainingSettings& settings, const RunResources& resources) {
  const int stages = std::min(settings.stageCount, usualStages);
  return recipeSeconds(settings, resources, stages, std::pow(usualLastRatio, 1.0 * stages / usualStages));
}

double refinerSeconds(const TrainingSettings& settings, const RunResources& resources) {
  const WholeRecipe& whole = settings.recipe.whole;
  const double ofAStep = resources.gpu ? 0.0008 : 0.07 / static_cast<double>(resources.threads);
  return settings.trainsWhole ? whole.refinerSteps * ofAStep * (whole.isWide ? 1.5 : 1) : 0;
}

double secondsFor(const TrainingSettings& settings, const RunResources& resources) {
  const StageSize stage(settings, resources.positivesOffered);
  const Pace pace = paceOf(resources);
  const double left = 1 - static_cast<double>(resources.loadedStages) / settings.stageCount;
  if (!settings.isClassic())
    return left * recipeSeconds(settings, resources) + refinerSeconds(settings, resources);
  const BoostParams& boosting = settings.params.boosting;
  // More samples take more trees to tell apart, and an LBP tree does the work of two.
  const double samplesPerTree = settings.params.features.type == FeatureType::haar ? 250 : 500;
  const double trees =
      std::min<double>(3 + static_cast<double>(stage.samples) / samplesPerTree, boosting.maxWeakCount);
  const double searches = trees * std::min(boosting.maxDepth, 10);
  const auto cells = static_cast<double>(stage.codeBytes());
  const double uncached = resources.gpu ? 0 : std::max(0., cells - static_cast<double>(resources.codeBytes));
  const double ofAStage =
      (cells + searches * uncached) * pace.encodingACell + searches * cells * pace.searchingACell;
  constexpr double windowsOfAPixel = 5;
  const double windows =
      std::min(settings.negativeCount /
                   std::max(targetRatio(boosting, settings.stageCount), settings.acceptanceRatioBreak),
               windowsOfAPixel * static_cast<double>(resources.backgroundPixels));
  return 1e-9 * left * (settings.stageCount * ofAStage + windows * pace.scanningAWindow);
}

/// By the seconds that the run would then take.
std::multimap<double, std::string> remediesFor(const TrainingSettings& settings,
                                               const RunResources& resources) {
  std::multimap<double, std::string> remedies;
  const auto consider = [&](const std::string& remedy, const auto& change) {
    std::pair changed(settings, resources);
    change(changed.first, changed.second);
    remedies.emplace(secondsFor(changed.first, changed.second), remedy);
  };
  consider("on a GPU", [](TrainingSettings&, RunResources& other) { other.gpu = true; });
  if (!settings.isClassic()) {
    const auto fewer = static_cast<int>(
        divideUp<uint64_t>(windowsToMine(settings.recipe, resources.backgroundPixels), 4'000'000));
    consider(fmt::format("with `mine` {}", fewer),
             [&](TrainingSettings& other, RunResources&) { other.recipe.minedMillions = fewer; });
    const int steps = std::max(1, settings.recipe.whole.refinerSteps / 4);
    consider(fmt::format("with `refiner_steps` {}", steps),
             [&](TrainingSettings& other, RunResources&) { other.recipe.whole.refinerSteps = steps; });
    return remedies;
  }
  const StageSize stage(settings, resources.positivesOffered);
  consider(fmt::format("with {} GiB more `memory`",
                       divideUp<size_t>(stage.codeBytes() - resources.codeBytes, 1 << 30)),
           [](TrainingSettings&, RunResources& other) { other.codeBytes = SIZE_MAX; });
  consider("with `acceptance_ratio_break_value` 1e-5",
           [](TrainingSettings& other, RunResources&) { other.acceptanceRatioBreak = 1e-5; });
  // A folder's features are fixed.
  if (resources.loadedStages > 0) return remedies;
  consider("with `feature_type` LBP",
           [](TrainingSettings& other, RunResources&) { other.params.features.type = FeatureType::lbp; });
  consider("with `mode` BASIC",
           [](TrainingSettings& other, RunResources&) { other.params.features.mode = HaarMode::basic; });
  const Size window = settings.params.features.window;
  constexpr int usefulSide = 16;
  if (const Size half{window.width / 2, window.height / 2}; half.holds({usefulSide, usefulSide})) {
    consider(fmt::format("with samples of `width` {} `height` {}", half.width, half.height),
             [&](TrainingSettings& other, RunResources&) { other.params.features.window = half; });
  }
  return remedies;
}

}  // namespace

std::string durationInWords(Seconds time) {
  for (const auto& [unit, name] : {std::pair(86400, "days"), {3600, "hours"}, {60, "minutes"}}) {
    if (time.count() >= 2 * unit) return fmt::format("{:.0f} {}", time.count() / unit, name);
  }
  return fmt::format("{:.0f} seconds", std::max(2., time.count()));
}

Seconds RecipeClock::timeLeft(size_t stages, double ratio) const {
  const double whole = recipeSeconds(settings_, resources_);
  const double done = recipeSeconds(settings_, resources_, stages, std::max(ratio, usualLastRatio));
  // The estimate counts for as much as a tenth of the run, so that the first stages alone do not set the
  // pace.
  const double pace = (watch_.elapsed().count() + whole / 10) / (done + whole / 10);
  return Seconds(pace * (std::max(whole - done, whole / 20) + refinerSeconds(settings_, resources_)));
}

std::string adviceOnLongRun(const TrainingSettings& settings, const RunResources& resources) {
  constexpr double longRun = 120;
  const double seconds = secondsFor(settings, resources);
  if (seconds < longRun) return "";
  std::vector<std::string> better;
  for (const auto& [shorter, remedy] : remediesFor(settings, resources)) {
    if (shorter < seconds / 1.8)
      better.push_back(fmt::format("{} {}", durationInWords(Seconds(shorter)), remedy));
  }
  return fmt::format("by a rough estimate this run will take {}{}{}", durationInWords(Seconds(seconds)),
                     better.empty() ? "" : ". It would take ", fmt::join(better, ", or "));
}

}  // namespace cascade
