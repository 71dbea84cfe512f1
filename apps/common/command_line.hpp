#pragma once

// Reads command lines and files of options into Fields. No parser library takes OpenCV's -singleDash flags
// with their quirks: any letter case, stray words that are passed over, and 010 for ten.

#include <spdlog/common.h>

#include <map>
#include <set>

#include "gpu/device.hpp"
#include "trainer/training/options/field_tables.hpp"

namespace cascade {

struct Syntax {
  std::string program;
  std::string description;
  Fields fields;
  std::string contextFields = {};  ///< which of the Context's it has, besides `overwrite`
  /// If so, words may stand alone, and an unknown flag is an error, since no tool of OpenCV's is imitated.
  bool takesOperands = false;
  std::map<std::string, std::string> formerNames =
      {};  ///< older tools' flags in lower case, and their successors
};

/// What every program's command line gives. Fields refer to it, so it stays where it is.
struct Command {
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;

  /// Adds the logging options, --config, --help and --version. Throws UsageError.
  void parse(Syntax syntax, const std::vector<std::string>& words);
  /// Knows the inputs that options and operands name.
  OutputGuard& guard() const { return *context.guard; }

  Context context{.guard = std::make_shared<OutputGuard>()};
  std::string reply;  ///< to --help or --version; if set, there is nothing else to do
  std::vector<std::filesystem::path> operands;
  std::set<std::string> given;  ///< the names of the fields
  std::vector<std::string> warnings;
  Fields fields;
  spdlog::level::level_enum logLevel = spdlog::level::info;
  bool quiet = false;             ///< standard error gets only warnings and errors
  std::filesystem::path logFile;  ///< appended to; `quiet` does not apply
};

/// A field that takes one of `names`, and sets `target` to the value in the same place.
template <class Target, class Value = Target>
Field choice(const std::string& name, Target& target, const std::vector<std::string_view>& names,
             const std::vector<Value>& values, const std::string& help) {
  Field made{name, "NAME", fmt::format("{}: {}", help, fmt::join(names, ", ")),
             [=, &target](const std::string& text) { target = values[parseChoice(name, text, names)]; }};
  made.choices = names;
  return made;
}

/// Those of ReadOptions but `classes`, for programs that read no labels.
Fields pictureFields(ReadOptions& reading);

}  // namespace cascade
