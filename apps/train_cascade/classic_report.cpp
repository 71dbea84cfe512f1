#include "apps/train_cascade/classic_report.hpp"

#include <fmt/format.h>

#include "trainer/model/names.hpp"

namespace cascade {
namespace {

constexpr std::string_view rule = "+----+---------+---------+\n";

std::string resumeBanner() {
  return fmt::format(
      "{0}\nTraining parameters are pre-loaded from the parameter file in data folder!\n"
      "Please empty this folder if you want to use a NEW set of training parameters.\n{0}\n",
      std::string(81, '-'));
}

std::string listed(const std::vector<std::filesystem::path>& paths) {
  std::string text;
  for (const std::filesystem::path& path : paths) text += (text.empty() ? "" : ", ") + path.string();
  return text;
}

std::string loadedStages(size_t count) {
  if (count == 0) return "";
  return count == 1 ? "\nStage 0 is loaded\n" : fmt::format("\nStages 0-{} are loaded\n", count - 1);
}

/// The flags can be pasted into a command.
std::string recipeLines(const RunStarted& run) {
  const Size window = run.params.features.window;
  std::string text =
      fmt::format("RECIPE {}:\n  -w {} -h {}", nameOf(run.settings.recipe.name), window.width, window.height);
  constexpr size_t lineLength = 100;
  for (const std::string& flag : recipeFlags(run.settings))
    text += (text.size() - text.rfind('\n') + flag.size() > lineLength ? " \\\n  " : " ") + flag;
  return text + "\n" + loadedStages(run.loadedStages);
}

struct Lines {
  BufferHints buffers;

  std::string operator()(const RunStarted& run) const {
    const TrainingSettings& options = run.settings;
    const auto& [features, boosting] = run.params;
    std::string text = run.paramsFromFolder ? resumeBanner() : "";
    if (!options.recipe.isClassic()) return text + recipeLines(run);
    text +=
        fmt::format("PARAMETERS:\ncascadeDirName: {}\nvecFileName: {}\nbgFileName: {}\n",
                    options.folder.string(), listed(options.allPositives()), listed(options.allNegatives()));
    text += fmt::format("numPos: {}\nnumNeg: {}\nnumStages: {}\n", options.positiveCount,
                        options.negativeCount, options.stageCount);
    text += fmt::format(
        "precalcValBufSize[Mb] : {}\nprecalcIdxBufSize[Mb] : {}\nacceptanceRatioBreakValue : {:g}\n",
        buffers.valuesMiB, buffers.indicesMiB, options.acceptanceRatioBreak);
    text += fmt::format("stageType: BOOST\nfeatureType: {}\nsampleWidth: {}\nsampleHeight: {}\n",
                        nameOf(features.type), features.window.width, features.window.height);
    text += fmt::format("boostType: {}\nminHitRate: {:g}\nmaxFalseAlarmRate: {:g}\n", nameOf(boosting.type),
                        boosting.minHitRate, boosting.maxFalseAlarmRate);
    text += fmt::format("weightTrimRate: {:g}\nmaxDepth: {}\nmaxWeakCount: {}\n", boosting.weightTrimRate,
                        boosting.maxDepth, boosting.maxWeakCount);
    if (features.type == FeatureType::haar) text += fmt::format("mode: {}\n", nameOf(features.mode));
    text += fmt::format("Number of unique features given windowSize [{},{}] : {}\n", features.window.width,
                        features.window.height, run.featureCount);
    return text + loadedStages(run.loadedStages);
  }

  std::string operator()(StageStarted started) const {
    return fmt::format("\n===== TRAINING {}-stage =====\n<BEGIN\n", started.stage);
  }
  std::string operator()(PositivesTaken taken) const {
    return fmt::format("POS count : consumed   {} : {}\n", taken.count, taken.consumed);
  }
  std::string operator()(MiningProgress /*progress*/) const { return ""; }
  std::string operator()(NegativesTaken taken) const {
    return fmt::format("NEG count : acceptanceRatio    {} : {:g}\n", taken.count, taken.acceptanceRatio);
  }
  std::string operator()(FeaturesEvaluated evaluated) const {
    return fmt::format("Precalculation time: {0}\n{1}|  N |    HR   |    FA   |\n{1}",
                       static_cast<int>(evaluated.time.count()), rule);
  }
  std::string operator()(StageRates rates) const {
    return fmt::format("|{:4}|{:9g}|{:9g}|\n{}", rates.treeCount, rates.hitRate, rates.falseAlarmRate, rule);
  }
  std::string operator()(StageBoosted /*boosted*/) const { return "END>\n"; }
  std::string operator()(StageSaved saved) const {
    const auto seconds = static_cast<int64_t>(saved.sinceStart.count());
    return fmt::format("Training until now has taken {} days {} hours {} minutes {} seconds.\n",
                       seconds / 86400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
  }

  std::string operator()(StageValidated validated) const {
    return fmt::format("VALIDATION recall : false positives per image    {:g} : {:g}{}\n", validated.recall,
                       validated.falsePerImage, validated.grouped ? "" : " (before grouping)");
  }

  std::string operator()(HeldOutFigures figures) const {
    return fmt::format(
        "HELD OUT recall : false positives per picture : mean recall    {:.3f} : {:.3g} : {:.3f}\n",
        figures.recall, figures.falsePerPicture, figures.meanRecall);
  }

  std::string operator()(TimeLeft /*left*/) const { return ""; }
  std::string operator()(const Assessment& assessment) const { return "\n" + assessment.text(); }
  std::string operator()(const ModelChecked& checked) const { return "\n" + checked.text; }

  std::string operator()(RunStopped stopped) const {
    std::string text;
    switch (stopped.reason) {
      case StopReason::allStages:
      case StopReason::noGain:
      case StopReason::weakStage:
      case StopReason::budgetSpent:
      case StopReason::recallSpent:
      case StopReason::noSplit: break;
      case StopReason::targetReached:
      case StopReason::fewNegatives:
      case StopReason::noNegatives: text = "Required leaf false alarm rate achieved."; break;
      case StopReason::breakValue:
        text =
            "The required acceptanceRatio for the model has been reached to avoid overfitting of "
            "trainingdata.";
        break;
      case StopReason::noPositives: text = "Train dataset for temp stage can not be filled."; break;
    }
    if (!text.empty()) text += " Branch training terminated.\n";
    if (stopped.stageCount == 0)
      text += "Cascade classifier can't be trained. Check the used training parameters.\n";
    return text;
  }
};

}  // namespace

std::string classicReport(const Event& event, BufferHints buffers) {
  return std::visit(Lines{buffers}, event);
}

}  // namespace cascade
