#include "apps/train_cascade/command_line.hpp"

#include "apps/common/check_flags.hpp"
#include "trainer/model/names.hpp"
#include "trainer/train.hpp"

namespace cascade {
namespace {

/// Flags of opencv_haartraining, which tutorials still pass on.
std::map<std::string, std::string> formerNames() {
  return {{"-npos", "-numPos"},
          {"-nneg", "-numNeg"},
          {"-nstages", "-numStages"},
          {"-nsplits", "-maxDepth"},
          {"-sym", "-mode"},
          {"-nonsym", "-mode"},
          {"-mem", "-precalcValBufSize"},
          {"-maxfalsealarm", "-maxFalseAlarmRate"},
          {"-weighttrimming", "-weightTrimRate"},
          {"-maxtreesplits", "-maxDepth"}};
}

template <class Choice>
void addChoice(OptionTable& table, const std::string& flag, Choice& target, const std::string& help) {
  table.add(flag, fmt::format("NAME={}", nameOf(target)), help,
            [&table, flag, &target](const std::string& text) {
              if (flag == "-featureType" && lowerCase(trimmed(text)) == "hog")
                throw UsageError("-featureType HOG is refused: {}", whyNotHog);
              target = static_cast<Choice>(parseName(flag, text, namesOf(target), table.warnings()));
            });
}

void addOnlyChoice(OptionTable& table, const std::string& flag, std::string_view name,
                   const std::string& help) {
  table.add(flag, "NAME", help, [&table, flag, name](const std::string& text) {
    parseName(flag, text, std::array{name}, table.warnings());
  });
}

void declareRun(OptionTable& table, TrainCommand& command) {
  TrainingSettings& options = command.training;
  table.addOutput("-data", "DIR", options.folder, "Folder for the model; created or resumed");
  table.addPath("-vec", "FILE", options.vecFile, "Positive samples");
  table.addPath("-bg", "FILE", options.backgroundList, "List of background images");
  table.addInteger("-numPos", options.positiveCount, "Positives per stage");
  table.addInteger("-numNeg", options.negativeCount, "Negatives per stage");
  table.addInteger("-numStages", options.stageCount, "Most stages to train");
  table.addNumber("-acceptanceRatioBreakValue", options.acceptanceRatioBreak,
                  "Stop when at most this share of windows passes");
  table.addSwitch("-baseFormatSave", options.oldFormat, "Write cascade.xml in the old format (HAAR only)");
  table.addInteger("-numThreads", command.threadCount, "CPU threads; negative means all cores");
  table.addInteger("-precalcValBufSize", command.buffers.valuesMiB, "Accepted and unused; see --memory", 0);
  table.addInteger("-precalcIdxBufSize", command.buffers.indicesMiB, "Accepted and unused; see --memory", 0);
}

void declareModel(OptionTable& table, ModelParams& params) {
  auto& [features, boosting] = params;
  addOnlyChoice(table, "-stageType", "BOOST", "BOOST is the only one");
  addChoice(table, "-featureType", features.type, "HAAR or LBP");
  table.addInteger("-w", features.window.width, "Window width");
  table.addInteger("-h", features.window.height, "Window height");
  addChoice(table, "-mode", features.mode, "Haar features: BASIC, CORE, or ALL with tilted ones");
  addChoice(table, "-bt", boosting.type, "Boosting: DAB, RAB, LB or GAB");
  table.addNumber<float>("-minHitRate", boosting.minHitRate, "Share of positives that each stage keeps");
  table.addNumber<float>("-maxFalseAlarmRate", boosting.maxFalseAlarmRate,
                         "Share of negatives that a stage may pass");
  table.addNumber<float>("-weightTrimRate", boosting.weightTrimRate,
                         "Share of the weight that each tree looks at");
  table.addInteger("-maxDepth", boosting.maxDepth, "Depth of each tree");
  table.addInteger("-maxWeakCount", boosting.maxWeakCount, "Most trees in a stage");
}

void declareOwn(OptionTable& table, TrainCommand& command) {
  TrainingSettings& options = command.training;
  table.addPaths("--positives", options.positives, "Crops, a .vec, an info list, or annotated images");
  table.addPaths("--negatives", options.negatives, "A folder, list or video without the object");
  table.addReading(options.reading, options.maxImageSize);
  table.addSwitch("--check", command.checkOnly, "Report on the inputs, and train nothing");
  table.addSwitch("--input-hashes", command.hashOnly,
                  "Print hashes of the options and inputs, and train nothing");
  table.addDevice(command.device);
  table.add("--memory", "SIZE", "The most host memory to take, such as 4G, 512M or 25%",
            [&](const std::string& text) { options.memory = parseMemory("--memory", text); });
  table.add("--gpu-memory", "SIZE", "The same for the GPU",
            [&](const std::string& text) { command.device.memory = parseMemory("--gpu-memory", text); });
  table.addOutput("--log-json", "FILE", command.jsonLog,
                  "Append events to this file, as a JSON object a line");
  table.addPaths("--validate", options.validation, "Annotated images to measure each stage on");
  declareChecks(table, options.checks);
  table.addSwitch("--restart", options.restart, "Delete the stages in -data and train from scratch");
  table.addThreeBandWeight(options.threeBandWeight);
}

void declareRecipe(OptionTable& table, TrainingSettings& options) {
  RecipeSettings& recipe = options.recipe;
  table.add("--recipe", "NAME",
            "fast, balanced, best, or classic. With --positives or --extend it is balanced",
            [&](const std::string& text) {
              Warnings ignored;
              recipe.name = static_cast<Recipe>(parseName("--recipe", text, recipeNames, ignored));
            });
  table.add("--seed", "N=0", "Fixes all of a recipe's random choices",
            [&](const std::string& text) { options.seed = parseSeed("--seed", text); });
  table.addSwitch("--no-mirror", "Do not mirror positives: for text and other one-sided objects",
                  [&] { recipe.variation.mirror = false; });
  table.addSwitch("--portable", recipe.portable, "Only what small devices and older readers accept");
  table.addPath("--extend", "MODEL", recipe.baseModel, "Add stages to this cascade");
  table.addPaths("--hard-negatives", recipe.hardNegatives,
                 "Images or videos with false alarms, which are mined first");
  for (const RecipeNumber& number : numbersOf(recipe)) {
    table
        .add(number.flag, number.value.index() == 0 ? "N" : "X", number.help,
             [&table, number](const std::string& text) {
               if (int* const* whole = std::get_if<int*>(&number.value)) {
                 **whole = parseInteger(number.flag, text, table.warnings());
               } else {
                 *std::get<double*>(number.value) = parseNumber(number.flag, text);
               }
             })
        ->group("Options that a recipe sets");
  }
}

void requireFlags(const TrainCommand& command) {
  const TrainingSettings& options = command.training;
  if (options.folder.empty() && !command.checkOnly && !command.hashOnly)
    throw UsageError("-data is required");
  if (options.allPositives().empty()) throw UsageError("-vec is required, or --positives");
  if (options.allNegatives().empty() && options.positives.empty() && options.recipe.hardNegatives.empty())
    throw UsageError("-bg is required, or --negatives");
}

}  // namespace

TrainCommand parseTrainCommand(const std::vector<std::string>& words) {
  TrainCommand command;
  OptionTable table("train-cascade",
                    "Trains a cascade classifier for OpenCV, by a recipe or as opencv_traincascade does.");
  declareRun(table, command);
  declareModel(table, command.training.params);
  declareOwn(table, command);
  declareRecipe(table, command.training);
  command.words = table.parse(words, {.formerNames = formerNames()});
  command.training.givenFlags = command.words.given;
  command.training.guard = command.words.guard;
  command.device.hostMemory = command.training.memory;
  settleChecks(command.training.checks, command.device);
  applyRecipe(command.training);
  if (!command.words.reply.empty()) return command;
  requireFlags(command);
  checkOptions(command.training);
  return command;
}

}  // namespace cascade
