#include "apps/train_cascade/command_line.hpp"

#include "apps/common/config_file.hpp"
#include "apps/common/option_values.hpp"
#include "trainer/model/limits.hpp"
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

class Parser {
 public:
  Parser() {
    app_.set_help_flag();
    app_.option_defaults()->take_last();
    showClassicSpelling(app_);
    declareRun();
    declareModel();
    declareOwn();
  }

  TrainCommand parse(const std::vector<std::string>& words) {
    const std::vector<std::string> rewritten = rewriteWords(app_, words, formerNames(), command_.warnings);
    const auto asked = [&](const char* word) { return std::ranges::count(rewritten, word) > 0; };
    if (asked("--version")) command_.reply = "train-cascade " CASCADE_VERSION "\n";
    if (asked("--help") || words.empty()) command_.reply = app_.help();
    if (!command_.reply.empty()) return command_;

    // Files first, so that the command line overrides them.
    constexpr std::string_view config = "--config=";
    for (const std::string& word : rewritten) {
      if (word.starts_with(config)) applyConfigFile(app_, word.substr(config.size()));
    }
    applyWords(app_, rewritten);
    for (const char* flag : {"-data", "-vec", "-bg"}) {
      if (!command_.training.givenFlags.contains(flag)) throw UsageError("{} is required", flag);
    }
    requireInRange("-precalcValBufSize", command_.buffers.valuesMiB, 0);
    requireInRange("-precalcIdxBufSize", command_.buffers.indicesMiB, 0);
    checkOptions(command_.training);
    return command_;
  }

 private:
  using Setter = std::function<void(const std::string&)>;

  void add(const std::string& flag, const std::string& valueName, const std::string& help,
           const Setter& set) {
    const bool isLong = flag.starts_with("--");
    const auto record = [this, flag, set](const std::string& text) {
      command_.training.givenFlags.insert(flag);
      set(text);
    };
    CLI::Option* option =
        app_.add_option_function<std::string>(fmt::format("{}{}", isLong ? "" : "-", flag), record, help)
            ->type_name(valueName);
    if (!isLong) classic(option);
  }

  void addPath(const std::string& flag, const std::string& valueName, std::filesystem::path& target,
               const std::string& help) {
    add(flag, valueName, help, [&target](const std::string& text) { target = text; });
  }

  void addInteger(const std::string& flag, int& target, const std::string& help) {
    add(flag, fmt::format("N={}", target), help, [this, flag, &target](const std::string& text) {
      target = parseInteger(flag, text, command_.warnings);
    });
  }

  /// A typed value passes through `Typed`, as it does in opencv_traincascade.
  template <class Typed, class Stored>
  void addNumber(const std::string& flag, Stored& target, const std::string& help) {
    add(flag, fmt::format("X={}", target), help,
        [flag, &target](const std::string& text) { target = static_cast<Typed>(parseNumber(flag, text)); });
  }

  template <class Choice>
  void addChoice(const std::string& flag, Choice& target, const std::string& help) {
    add(flag, fmt::format("NAME={}", nameOf(target)), help, [this, flag, &target](const std::string& text) {
      if (flag == "-featureType" && lowerCase(trimmed(text)) == "hog")
        throw UsageError("-featureType HOG is refused: {}", whyNotHog);
      target = static_cast<Choice>(parseName(flag, text, namesOf(target), command_.warnings));
    });
  }

  void declareRun() {
    TrainOptions& options = command_.training;
    addPath("-data", "DIR", options.folder, "Folder for the model; created or resumed (required)");
    addPath("-vec", "FILE", options.vecFile, "Positive samples (required)");
    addPath("-bg", "FILE", options.backgroundList, "List of background images (required)");
    addInteger("-numPos", options.positiveCount, "Positives per stage");
    addInteger("-numNeg", options.negativeCount, "Negatives per stage");
    addInteger("-numStages", options.stageCount, "Most stages to train");
    addNumber<double>("-acceptanceRatioBreakValue", options.acceptanceRatioBreak,
                      "Stop when at most this share of windows passes");
    classic(app_.add_flag("--baseFormatSave", options.oldFormat,
                          "Write cascade.xml in the old format (HAAR only)"));
    addInteger("-numThreads", command_.threadCount, "CPU threads; negative means all cores");
    addInteger("-precalcValBufSize", command_.buffers.valuesMiB, "Accepted; memory sizes itself");
    addInteger("-precalcIdxBufSize", command_.buffers.indicesMiB, "Accepted; memory sizes itself");
  }

  void declareModel() {
    auto& [features, boosting] = command_.training.params;
    add("-stageType", "NAME=BOOST", "BOOST is the only one", [this](const std::string& text) {
      parseName("-stageType", text, std::array<std::string_view, 1>{"BOOST"}, command_.warnings);
    });
    addChoice("-featureType", features.type, "HAAR or LBP");
    addInteger("-w", features.window.width, "Window width");
    addInteger("-h", features.window.height, "Window height");
    addChoice("-mode", features.mode, "Haar features: BASIC, CORE, or ALL with tilted ones");
    addChoice("-bt", boosting.type, "Boosting: DAB, RAB, LB or GAB");
    addNumber<float>("-minHitRate", boosting.minHitRate, "Share of positives that each stage keeps");
    addNumber<float>("-maxFalseAlarmRate", boosting.maxFalseAlarmRate,
                     "Share of negatives that a stage may pass");
    addNumber<float>("-weightTrimRate", boosting.weightTrimRate,
                     "Share of the weight that each tree looks at");
    addInteger("-maxDepth", boosting.maxDepth, "Depth of each tree");
    addInteger("-maxWeakCount", boosting.maxWeakCount, "Most trees in a stage");
  }

  void declareOwn() {
    add("--device", "NAME=auto", "auto, cpu, cuda or cuda:N", [this](const std::string& text) {
      const auto device = parseDevice(lowerCase(trimmed(text)));
      if (!device) throw UsageError("--device cannot be \"{}\"; it takes auto, cpu, cuda or cuda:N", text);
      command_.device = *device;
    });
    app_.add_flag("--restart", command_.training.restart,
                  "Delete the stages in -data and train from scratch");
    app_.add_flag("--quiet", command_.log.quiet, "Print only warnings and errors");
    add("--log-level", "NAME=info", "debug, info, warning or error", [this](const std::string& text) {
      constexpr std::array<std::string_view, 4> names{"debug", "info", "warning", "error"};
      Warnings ignored;
      command_.log.level =
          spdlog::level::from_str(std::string(names[parseName("--log-level", text, names, ignored)]));
    });
    addPath("--log-file", "FILE", command_.log.file, "Also append the diagnostics to this file");
    add("--config", "FILE", "Read options from a file, one a line", [](const std::string&) {});
    app_.add_flag("--help")->description("Print this help");
    app_.add_flag("--version")->description("Print the version");
  }

  CLI::App app_{"Trains a cascade classifier for OpenCV, as opencv_traincascade does.", "train-cascade"};
  TrainCommand command_;
};

}  // namespace

TrainCommand parseTrainCommand(const std::vector<std::string>& words) { return Parser().parse(words); }

}  // namespace cascade
