#include "apps/train_cascade/classic_report.hpp"

#include <fmt/ranges.h>

#include "features/base/text.hpp"
#include "trainer/training/folder/assessment_text.hpp"
#include "trainer/training/options/option_values.hpp"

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
  return fmt::to_string(fmt::join(std::vector<std::string>(paths.begin(), paths.end()), ", "));
}

std::string loadedStages(size_t count) {
  if (count == 0) return "";
  return count == 1 ? "\nStage 0 is loaded\n" : fmt::format("\nStages 0-{} are loaded\n", count - 1);
}

/// The flags can be pasted into a command.
std::string recipeLines(const RunStarted& run) {
  const std::vector<std::string> flags = asFlags(run.options);
  std::string text = fmt::format("RECIPE {}:\n ", run.options[0].second);
  constexpr size_t lineLength = 100;
  for (size_t i = 1; run.options[i].first != "acceptance_ratio_break_value"; ++i)
    text += (text.size() - text.rfind('\n') + flags[i].size() > lineLength ? " \\\n  " : " ") + flags[i];
  return text + "\n";
}

std::string parameterLines(const RunStarted& run, const TrainCommand& command) {
  std::map<std::string, std::string> values(run.options.begin(), run.options.end());
  values.emplace("weight_trim_rate", asText(BoostParams().weightTrimRate));
  const auto line = [&](const char* label, const char* name) {
    return fmt::format("{}: {}\n", label, values[name]);
  };
  const auto rate = [&](const char* label, const char* name) {
    return fmt::format("{}: {:g}\n", label, parsed<double>(name, values[name]));
  };
  return fmt::format("PARAMETERS:\ncascadeDirName: {}\nvecFileName: {}\nbgFileName: {}\n",
                     run.folder.string(), listed(command.settings.positivePaths()),
                     listed(command.settings.negatives().paths)) +
         line("numPos", "num_pos") + line("numNeg", "num_neg") + line("numStages", "num_stages") +
         fmt::format("precalcValBufSize[Mb] : {}\nprecalcIdxBufSize[Mb] : {}\n", command.valueBufferMiB,
                     command.indexBufferMiB) +
         rate("acceptanceRatioBreakValue ", "acceptance_ratio_break_value") + "stageType: BOOST\n" +
         line("featureType", "feature_type") + line("sampleWidth", "width") + line("sampleHeight", "height") +
         line("boostType", "boost_type") + rate("minHitRate", "min_hit_rate") +
         rate("maxFalseAlarmRate", "max_false_alarm_rate") + rate("weightTrimRate", "weight_trim_rate") +
         line("maxDepth", "max_depth") + line("maxWeakCount", "max_weak_count") +
         (values["feature_type"] == "HAAR" ? line("mode", "mode") : "") +
         fmt::format("Number of unique features given windowSize [{},{}] : {}\n", values["width"],
                     values["height"], run.featureCount);
}

/// As it can be pasted into a shell.
std::string shellWord(const std::filesystem::path& path) {
  std::string word = withSafeStart(path.string(), "-");
  const auto isPlain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("/._-").find(letter) != std::string_view::npos;
  };
  if (std::ranges::all_of(word, isPlain)) return word;
  std::string quoted;
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return "'" + quoted + "'";
}

std::string detectorText(const DetectorReady& detector) {
  const auto& [folder, labels, minScore, heldOut] = detector;
  std::vector<std::string> shown = labels;
  for (std::string& label : shown) {
    if (label.find(',') != std::string::npos) label = fmt::format("\"{}\"", label);
  }
  std::string lines =
      fmt::format("WHOLE DETECTOR, at a score of {:g} and more:\nlabels:      {}\nheld out:    {}\n",
                  minScore, fmt::join(shown, ", "), heldOutText(heldOut));
  if (heldOut && heldOut->pictures > 0)
    lines += fmt::format("             average precision {:.3f}\n", heldOut->averagePrecision);
  if (folder.empty()) return lines;
  return lines + fmt::format(
                     "run it:      detect-objects --model {} PICTURE\n"
                     "             python3 {} PICTURE   (needs only OpenCV and NumPy)\n",
                     shellWord(folder), shellWord(folder / "detect.py"));
}

struct Lines {
  const TrainCommand& command;

  std::string operator()(const Message& /*message*/) const { return ""; }
  std::string operator()(const RunStarted& run) const {
    return (run.paramsFromFolder ? resumeBanner() : "") +
           (command.settings.isClassic() ? parameterLines(run, command) : recipeLines(run)) +
           loadedStages(run.loadedStages);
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
  std::string operator()(const Assessment& assessment) const {
    return "\n" + withFlags(assessmentText(assessment));
  }
  std::string operator()(const DetectorReady& detector) const { return "\n" + detectorText(detector); }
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

std::string classicReport(const Event& event, const TrainCommand& command) {
  return std::visit(Lines{command}, event);
}

}  // namespace cascade
