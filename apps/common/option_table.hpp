#pragma once

#include <filesystem>
#include <optional>

#include "apps/common/option_values.hpp"
#include "apps/common/parsed_words.hpp"
#include "gpu/device.hpp"
#include "samples/formats/read_dataset.hpp"

namespace cascade {

/// A program's options, named as users spell them, and bound to variables that must outlive it.
class OptionTable {
 public:
  using Setter = std::function<void(const std::string&)>;

  OptionTable(const std::string& program, const std::string& description);

  CLI::Option* add(const std::string& flag, const std::string& valueName, const std::string& help,
                   const Setter& set);
  void addSwitch(const std::string& flag, const std::string& help, const std::function<void()>& set);
  void addSwitch(const std::string& flag, bool& target, const std::string& help);
  void addPath(const std::string& flag, const std::string& valueName, std::filesystem::path& target,
               const std::string& help);
  /// May be repeated, and takes all the paths that follow it.
  void addPaths(const std::string& flag, std::vector<std::filesystem::path>& target, const std::string& help);
  /// A path that may be written to. Those of the two above are inputs, which the guard protects.
  void addOutput(const std::string& flag, const std::string& valueName, std::filesystem::path& target,
                 const std::string& help);
  void addInteger(const std::string& flag, int& target, const std::string& help, int least = INT32_MIN,
                  int most = INT32_MAX);

  /// A typed value passes through `Typed`, as it does in OpenCV's tools.
  template <class Typed = double, class Stored>
  void addNumber(const std::string& flag, Stored& target, const std::string& help) {
    add(flag, fmt::format("X={}", target), help,
        [flag, &target](const std::string& text) { target = static_cast<Typed>(parseNumber(flag, text)); });
  }

  void addSize(const std::string& flag, Size& target, const std::string& help);
  void addSize(const std::string& flag, cv::Size& target, const std::string& help);

  /// Options that several programs share.
  void addFinding(ReadSettings& reading);
  void addClasses(ReadSettings& reading);
  /// Those two, and `--max-image-size`.
  void addReading(ReadSettings& reading, int& maxImageSize);
  void addDetection(PyramidOptions& pyramid, int& minNeighbours, int leastNeighbours);
  void addDevice(DeviceChoice& target);
  void addThreads(int& target);
  void addThreeBandWeight(std::optional<int>& target);
  /// Adds the logging options, `--config`, `--overwrite`, `--help` and `--version`, and parses. Throws
  /// UsageError.
  ParsedWords parse(const std::vector<std::string>& words, const WordRules& rules = {});

  Warnings& warnings() { return parsed_.warnings; }

 private:
  void addCommon();

  CLI::App app_;
  ParsedWords parsed_;
  bool overwrites_ = false;
  std::vector<std::filesystem::path> inputs_;
};

}  // namespace cascade
