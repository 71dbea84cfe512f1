#include "trainer/method/time_estimate.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>

#include "trainer/inputs/host_budget.hpp"
#include "trainer/method/classic_trainer.hpp"

namespace cascade {
namespace {

/// Nanoseconds, from the runs in docs/performance.md. A cell is one feature of one sample.
struct Pace {
  double encodingACell;
  double searchingACell;
  double scanningAWindow;
};

Pace paceOf(const Means& means) {
  const auto threads = static_cast<double>(means.threads);
  return means.gpu ? Pace{0.007, 0.0012, 0.5} : Pace{1.2 / threads, 0.25 / threads, 35 / threads};
}

/// A recipe's whole run passes about this share of the windows, in so many stages.
constexpr double usualLastRatio = 1e-6;
constexpr int usualStages = 14;

/// Of a recipe's first stages, the last of which has this acceptance ratio.
double recipeSeconds(const TrainOptions& options, const Means& means, size_t stages, double ratio) {
  const Recipe& recipe = options.recipe;
  const StageSize size(options, means.positivesOffered);
  const Pace pace = paceOf(means);
  const auto samples = static_cast<double>(size.samples);
  const double cellsOfAStump =
      static_cast<double>(std::min<size_t>(size.features, recipe.stumps.featuresPerStump)) *
      std::min<double>(samples, recipe.stumps.samplesPerStump);
  // Nanoseconds that no device shortens: to paint or cut out a sample, and to weigh one for a stump.
  const double drawingASample = 8000 / static_cast<double>(means.threads);
  constexpr double weighingASample = 8;
  double nanoseconds = 0;
  double stumps = recipe.featureBudget / 3;
  for (size_t stage = 0; stage < stages; ++stage, stumps *= recipe.stageGrowth) {
    stumps = std::min<double>(stumps, options.params.boosting.maxWeakCount);
    nanoseconds += samples * (drawingASample + static_cast<double>(size.features) * pace.encodingACell) +
                   stumps * (2 * cellsOfAStump * pace.searchingACell + samples * weighingASample);
  }
  const auto windows = static_cast<double>(windowsToMine(recipe, means.backgroundPixels));
  // Early stages scan the first backgrounds again and again.
  const double scanned = std::min(windows, options.negativeCount / ratio) +
                         std::clamp(windows / 10, std::min(windows, 20e6), 100e6) * std::log10(1 / ratio) / 3;
  nanoseconds += (stages > 0 ? scanned : 0) * pace.scanningAWindow;
  return 1e-9 * nanoseconds * (trainsTrialModel(recipe, means.positivesOffered) ? 2 : 1);
}

double recipeSeconds(const TrainOptions& options, const Means& means) {
  const int stages = std::min(options.stageCount, usualStages);
  return recipeSeconds(options, means, stages, std::pow(usualLastRatio, 1.0 * stages / usualStages));
}

double secondsFor(const TrainOptions& options, const Means& means) {
  const StageSize stage(options, means.positivesOffered);
  const Pace pace = paceOf(means);
  const double left = 1 - static_cast<double>(means.loadedStages) / options.stageCount;
  if (!options.recipe.isClassic()) return left * recipeSeconds(options, means);
  const BoostParams& boosting = options.params.boosting;
  // More samples take more trees to tell apart, and an LBP tree does the work of two.
  const double samplesPerTree = options.params.features.type == FeatureType::haar ? 250 : 500;
  const double trees =
      std::min<double>(3 + static_cast<double>(stage.samples) / samplesPerTree, boosting.maxWeakCount);
  const double searches = trees * std::min(boosting.maxDepth, 10);
  const auto cells = static_cast<double>(stage.codeBytes());
  const double uncached = means.gpu ? 0 : std::max(0., cells - static_cast<double>(means.codeBytes));
  const double ofAStage =
      (cells + searches * uncached) * pace.encodingACell + searches * cells * pace.searchingACell;
  constexpr double windowsOfAPixel = 5;
  const double windows = std::min(options.negativeCount / std::max(targetRatio(boosting, options.stageCount),
                                                                   options.acceptanceRatioBreak),
                                  windowsOfAPixel * static_cast<double>(means.backgroundPixels));
  return 1e-9 * left * (options.stageCount * ofAStage + windows * pace.scanningAWindow);
}

/// By the seconds that the run would then take.
std::multimap<double, std::string> remediesFor(const TrainOptions& options, const Means& means) {
  std::multimap<double, std::string> remedies;
  const auto consider = [&](const std::string& remedy, const auto& change) {
    std::pair changed(options, means);
    change(changed.first, changed.second);
    remedies.emplace(secondsFor(changed.first, changed.second), remedy);
  };
  consider("on a GPU", [](TrainOptions&, Means& other) { other.gpu = true; });
  if (!options.recipe.isClassic()) {
    const auto fewer = static_cast<int>(
        divideUp<uint64_t>(windowsToMine(options.recipe, means.backgroundPixels), 4'000'000));
    consider(fmt::format("with --mine {}", fewer),
             [&](TrainOptions& other, Means&) { other.recipe.minedMillions = fewer; });
    return remedies;
  }
  const StageSize stage(options, means.positivesOffered);
  consider(fmt::format("with {} GiB more --memory",
                       divideUp<size_t>(stage.codeBytes() - means.codeBytes, 1 << 30)),
           [](TrainOptions&, Means& other) { other.codeBytes = SIZE_MAX; });
  consider("with -acceptanceRatioBreakValue 1e-5",
           [](TrainOptions& other, Means&) { other.acceptanceRatioBreak = 1e-5; });
  // A folder's features are fixed.
  if (means.loadedStages > 0) return remedies;
  consider("with -featureType LBP",
           [](TrainOptions& other, Means&) { other.params.features.type = FeatureType::lbp; });
  consider("with -mode BASIC",
           [](TrainOptions& other, Means&) { other.params.features.mode = HaarMode::basic; });
  const Size window = options.params.features.window;
  constexpr int usefulSide = 16;
  if (const Size half{window.width / 2, window.height / 2}; half.holds({usefulSide, usefulSide})) {
    consider(fmt::format("with samples of -w {} -h {}", half.width, half.height),
             [&](TrainOptions& other, Means&) { other.params.features.window = half; });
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

RecipeClock::RecipeClock(const TrainOptions& options, const Means& means)
    : options_(options), means_(means) {}

Seconds RecipeClock::timeLeft(size_t stages, double ratio) const {
  const double whole = recipeSeconds(options_, means_);
  const double done = recipeSeconds(options_, means_, stages, std::max(ratio, usualLastRatio));
  // The estimate counts for as much as a tenth of the run, so that the first stages alone do not set the
  // pace.
  const double pace = (watch_.elapsed().count() + whole / 10) / (done + whole / 10);
  return Seconds(pace * std::max(whole - done, whole / 20));
}

std::string adviceOnLongRun(const TrainOptions& options, const Means& means) {
  constexpr double longRun = 120;
  const double seconds = secondsFor(options, means);
  if (seconds < longRun) return "";
  std::vector<std::string> better;
  for (const auto& [shorter, remedy] : remediesFor(options, means)) {
    if (shorter < seconds / 1.8)
      better.push_back(fmt::format("{} {}", durationInWords(Seconds(shorter)), remedy));
  }
  return fmt::format("by a rough estimate this run will take {}{}{}", durationInWords(Seconds(seconds)),
                     better.empty() ? "" : ". It would take ", fmt::join(better, ", or "));
}

}  // namespace cascade
