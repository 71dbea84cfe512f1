#include "apps/common/option_table.hpp"

#include "apps/common/config_file.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade {
namespace {

/// The name under which CLI11 knows a flag.
std::string longName(const std::string& flag) {
  return fmt::format("{}{}", flag.starts_with("--") ? "" : "-", flag);
}

CLI::Option* grouped(const std::string& flag, CLI::Option* option) {
  return flag.starts_with("--") ? option : classic(option);
}

}  // namespace

OptionTable::OptionTable(const std::string& program, const std::string& description)
    : app_(description, program) {
  app_.set_help_flag();
  app_.option_defaults()->take_last();
  showClassicSpelling(app_);
}

CLI::Option* OptionTable::add(const std::string& flag, const std::string& valueName, const std::string& help,
                              const Setter& set) {
  const auto record = [this, flag, set](const std::string& text) {
    parsed_.given.insert(flag);
    set(text);
  };
  return grouped(flag,
                 app_.add_option_function<std::string>(longName(flag), record, help)->type_name(valueName));
}

void OptionTable::addSwitch(const std::string& flag, const std::string& help,
                            const std::function<void()>& set) {
  grouped(flag, app_.add_flag_callback(
                    longName(flag),
                    [this, flag, set] {
                      parsed_.given.insert(flag);
                      set();
                    },
                    help));
}

void OptionTable::addSwitch(const std::string& flag, bool& target, const std::string& help) {
  grouped(flag, app_.add_flag(longName(flag), target, help));
}

void OptionTable::addPath(const std::string& flag, const std::string& valueName,
                          std::filesystem::path& target, const std::string& help) {
  add(flag, valueName, help,
      [this, &target](const std::string& text) { target = inputs_.emplace_back(text); });
}

void OptionTable::addPaths(const std::string& flag, std::vector<std::filesystem::path>& target,
                           const std::string& help) {
  repeatable(add(flag, std::string(manyPaths), help,
                 [this, &target](const std::string& text) { inputs_.push_back(target.emplace_back(text)); }));
}

void OptionTable::addOutput(const std::string& flag, const std::string& valueName,
                            std::filesystem::path& target, const std::string& help) {
  add(flag, valueName, help, [&target](const std::string& text) { target = text; });
}

void OptionTable::addInteger(const std::string& flag, int& target, const std::string& help, int least,
                             int most) {
  add(flag, target < least ? "N" : fmt::format("N={}", target), help,
      [=, this, &target](const std::string& text) {
        target = parseInteger(flag, text, parsed_.warnings);
        requireInRange(flag.c_str(), target, least, most);
      });
}

void OptionTable::addSize(const std::string& flag, Size& target, const std::string& help) {
  add(flag, "WxH", help, [flag, &target](const std::string& text) { target = parseSize(flag, text); });
}

void OptionTable::addSize(const std::string& flag, cv::Size& target, const std::string& help) {
  add(flag, "WxH", help, [flag, &target](const std::string& text) {
    const Size size = parseSize(flag, text);
    target = {size.width, size.height};
  });
}

void OptionTable::addFinding(ReadSettings& reading) {
  addPath("--image-root", "DIR", reading.imageRoot,
          "Where to find images whose listed paths are another machine's");
  addInteger("--frame-step", reading.frameStep, "Take every N-th frame of a video", 1);
  addInteger("--bit-depth", reading.bitDepth, "Bits in use in 16-bit images that do not state them", 1, 32);
}

void OptionTable::addClasses(ReadSettings& reading) {
  repeatable(add("--class", "LABEL", "Use the boxes with this label; may be repeated",
                 [&reading](const std::string& text) { reading.classes.push_back(text); }));
}

void OptionTable::addReading(ReadSettings& reading, int& maxImageSize) {
  addClasses(reading);
  addFinding(reading);
  addInteger("--max-image-size", maxImageSize, "Shrink backgrounds whose longer side has more pixels", 1);
}

void OptionTable::addDetection(PyramidOptions& pyramid, int& minNeighbours, int leastNeighbours) {
  addNumber("--scale-factor", pyramid.scaleFactor, "From one size of box to the next");
  addInteger("--min-neighbors", minNeighbours, "A detection needs more windows than this", leastNeighbours);
  addSize("--min-size", pyramid.minSize, "The smallest box to look for");
  addSize("--max-size", pyramid.maxSize, "The largest box to look for");
}

void OptionTable::addDevice(DeviceChoice& target) {
  add("--device", "NAME=auto", "auto, cpu, cuda or cuda:N", [&target](const std::string& text) {
    const auto device = parseDevice(lowerCase(trimmed(text)));
    if (!device) throw UsageError("--device cannot be \"{}\"; it takes auto, cpu, cuda or cuda:N", text);
    target.kind = device->kind;
    target.index = device->index;
  });
}

void OptionTable::addThreads(int& target) {
  addInteger("--threads", target, "CPU threads; all cores by default", 1);
}

void OptionTable::addThreeBandWeight(std::optional<int>& target) {
  add("--three-band-weight", "2|3", "3 for Haar stages of OpenCV 3.4.6 or earlier, else 2",
      [this, &target](const std::string& text) {
        target = 2 + parseName("--three-band-weight", text, std::array<std::string_view, 2>{"2", "3"},
                               parsed_.warnings);
      });
}

void OptionTable::addCommon() {
  addSwitch("--quiet", parsed_.log.quiet, "Print only warnings and errors");
  add("--log-level", "NAME=info", "debug, info, warning or error", [this](const std::string& text) {
    constexpr std::array<std::string_view, 4> names{"debug", "info", "warning", "error"};
    Warnings ignored;
    parsed_.log.level =
        spdlog::level::from_str(std::string(names[parseName("--log-level", text, names, ignored)]));
  });
  addOutput("--log-file", "FILE", parsed_.log.file, "Also append the diagnostics to this file");
  repeatable(add("--config", "FILE", "Read options from a file, one a line",
                 [this](const std::string& text) { inputs_.emplace_back(text); }));
  addSwitch("--overwrite", overwrites_, "Let outputs replace files that were not written as such");
  addSwitch("--help", "Print this help", [] {});
  addSwitch("--version", "Print the version", [] {});
}

ParsedWords OptionTable::parse(const std::vector<std::string>& words, const WordRules& rules) {
  addCommon();
  const std::vector<std::string> rewritten = rewriteWords(app_, words, rules, parsed_.warnings);
  const auto asked = [&](const char* word) { return std::ranges::count(rewritten, word) > 0; };
  if (asked("--version")) parsed_.reply = fmt::format("{} {}\n", app_.get_name(), CASCADE_VERSION);
  if (asked("--help") || words.empty()) parsed_.reply = app_.help();
  if (!parsed_.reply.empty()) return parsed_;

  // Files first, so that the command line overrides them. One word at a time, so that repeats act in order.
  constexpr std::string_view config = "--config=";
  for (const std::string& word : rewritten) {
    if (word.starts_with(config)) applyConfigFile(app_, word.substr(config.size()));
  }
  WordApplier applier(app_);
  for (const std::string& word : rewritten) applier.apply(word);
  if (overwrites_) parsed_.guard->allowOverwriting();
  parsed_.guard->addInputs(inputs_);
  parsed_.guard->reserve(TrainingFolder::dependsOn);
  return parsed_;
}

}  // namespace cascade
