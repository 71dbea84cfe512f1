#pragma once

// CLI11 knows only --long-names, and OpenCV's tools take -singleDashNames. Those are declared to CLI11 with
// two dashes, in a group of their own, and the user's words are rewritten to match.

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "apps/common/parsed_words.hpp"

namespace cascade {

/// The type name of an option that takes all the paths after it, as a shell's * gives them.
inline constexpr std::string_view manyPaths = "PATH...";

struct WordRules {
  /// From flags of older tools, in lower case, to their successors.
  std::map<std::string, std::string> formerNames = {};
  /// If set, it gets the words that are no options, and unknown flags are errors: no older tool is imitated.
  std::vector<std::string>* operands = nullptr;
};

/// Marks an option as one that users spell with a single dash.
CLI::Option* classic(CLI::Option* option);

/// Marks an option as one that adds to a list each time that it is given.
void repeatable(CLI::Option* option);

/// Makes `--help` show the classic flags as users spell them.
void showClassicSpelling(CLI::App& app);

std::string spelling(const CLI::Option& option);
bool takesValue(const CLI::Option& option);

/// The option that `word` names, whatever its dashes and letter case, or null.
const CLI::Option* findOption(const CLI::App& app, std::string_view word);
/// For a message: "; the nearest is --seed", or nothing if no option is near.
std::string hintAtOption(const CLI::App& app, std::string_view word);

/// Gives each option as one word, `--name` or `--name=value`. Words that OpenCV's tools drop in silence are
/// dropped with a warning. An option with a default text may stand without a value.
std::vector<std::string> rewriteWords(const CLI::App& app, const std::vector<std::string>& words,
                                      const WordRules& rules, Warnings& warnings);

/// Has CLI11 apply the rewritten words of one command line, or of one file of options.
class WordApplier {
 public:
  explicit WordApplier(CLI::App& app) : app_(app) {}

  /// Throws UsageError, also for a second value of an option that takes one. OpenCV's flags keep their last.
  void apply(const std::string& word);

 private:
  CLI::App& app_;
  std::map<const CLI::Option*, std::string> values_;
};

}  // namespace cascade
