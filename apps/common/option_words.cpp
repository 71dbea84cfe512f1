#include "apps/common/option_words.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/io/image_file.hpp"

namespace cascade {
namespace {

constexpr const char* classicGroup = "Flags of OpenCV's tool";

std::string bareName(std::string_view word) {
  return lowerCase(word.substr(std::min(word.find_first_not_of('-'), word.size())));
}

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      diagonal = std::exchange(
          row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
    }
  }
  return row.back();
}

/// Empty if none is near. One with the word's own dashes comes first.
std::string nearestOption(const CLI::App& app, std::string_view word) {
  const std::string name = bareName(shortened(word));
  std::string nearest;
  size_t least = SIZE_MAX;
  for (const CLI::Option* option : app.get_options()) {
    const std::string flag = spelling(*option);
    const std::string other = bareName(flag);
    const bool holdsOther = other.size() > 3 && name.find(other) != std::string::npos;
    const bool abbreviated = name.size() > 2 && other.find(name) != std::string::npos;
    const size_t distance =
        std::min(editDistance(name, other), abbreviated ? 1 : (holdsOther ? 2 : SIZE_MAX));
    if (distance > (name.size() + 1) / 3) continue;
    const size_t cost = distance + (flag.starts_with("--") == word.starts_with("--") ? 0 : 2);
    if (cost < least) std::tie(nearest, least) = std::tie(flag, cost);
  }
  return nearest;
}

bool looksLikeFlag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0 &&
         word[1] != '.';
}

using Rest = std::span<const std::string>;

const std::string& takeFirst(Rest& rest) { return std::exchange(rest, rest.subspan(1)).front(); }

std::string takeValue(const CLI::App& app, const CLI::Option& option, Rest& rest) {
  std::string fallback = option.get_default_str();
  if (rest.empty() || (looksLikeFlag(rest.front()) && findOption(app, rest.front()) != nullptr))
    return fallback;
  return fallback.empty() || numberIn(trimmed(rest.front())) ? takeFirst(rest) : fallback;
}

/// Skips what follows `word` up to the next flag, and returns the warning.
std::string dropStrayWords(const CLI::App& app, const std::string& word, Rest& rest, const WordRules& rules) {
  std::string dropped = word;
  while (!rest.empty() && !looksLikeFlag(rest.front())) dropped.append(" ").append(takeFirst(rest));
  const auto former = rules.formerNames.find(lowerCase(word));
  const std::string nearest = former == rules.formerNames.end() ? nearestOption(app, word) : former->second;
  return fmt::format("ignoring \"{}\", as OpenCV's tool does{}{}", shortened(dropped),
                     nearest.empty() ? "" : "; the nearest real flag is ", nearest);
}

class ClassicFormatter : public CLI::Formatter {
 public:
  std::string make_option_name(const CLI::Option* option, bool /*positional*/) const override {
    return spelling(*option);
  }
};

}  // namespace

CLI::Option* classic(CLI::Option* option) { return option->group(classicGroup); }

void repeatable(CLI::Option* option) { option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll); }

void showClassicSpelling(CLI::App& app) {
  const auto formatter = std::make_shared<ClassicFormatter>();
  formatter->column_width(38);
  app.formatter(formatter);
}

std::string spelling(const CLI::Option& option) {
  return (option.get_group() == classicGroup ? "-" : "--") + option.get_lnames().front();
}

bool takesValue(const CLI::Option& option) { return option.get_items_expected_max() > 0; }

const CLI::Option* findOption(const CLI::App& app, std::string_view word) {
  const auto options = app.get_options(
      [&](const CLI::Option* option) { return bareName(spelling(*option)) == bareName(word); });
  return options.empty() ? nullptr : options.front();
}

std::string hintAtOption(const CLI::App& app, std::string_view word) {
  const std::string nearest = nearestOption(app, word);
  return nearest.empty() ? "" : "; the nearest is " + nearest;
}

std::vector<std::string> rewriteWords(const CLI::App& app, const std::vector<std::string>& words,
                                      const WordRules& rules, Warnings& warnings) {
  std::vector<std::string> rewritten;
  for (Rest rest(words); !rest.empty();) {
    const std::string& typed = takeFirst(rest);
    const std::string word(trimmed(typed));
    if (word.empty()) continue;
    if (rules.operands != nullptr && !looksLikeFlag(word)) {
      rules.operands->push_back(typed);
      continue;
    }
    const bool isLong = word.starts_with("--");
    const std::string name = isLong ? word.substr(0, word.find('=')) : word;
    const CLI::Option* option = looksLikeFlag(word) ? findOption(app, name) : nullptr;
    if ((isLong || rules.operands != nullptr) && (option == nullptr || spelling(*option) != name)) {
      throw UsageError("there is no option {}{}", shortened(name), hintAtOption(app, name));
    }
    if (option == nullptr || spelling(*option).starts_with("--") != isLong) {
      warnings.push_back(dropStrayWords(app, word, rest, rules));
      continue;
    }
    if (spelling(*option) != name) {
      warnings.push_back(fmt::format("reading {} as {}; OpenCV's tool ignored it for its letter case", name,
                                     spelling(*option)));
    }
    const std::string known = "--" + option->get_lnames().front();
    if (!takesValue(*option)) {
      rewritten.push_back(known + word.substr(name.size()));
      continue;
    }
    const std::string value = word == name ? takeValue(app, *option, rest) : word.substr(name.size() + 1);
    if (value.empty()) throw UsageError("{} needs a value", name);
    rewritten.push_back(fmt::format("{}={}", known, value));
    // After a flag of OpenCV's, other words may be the stray ones that old scripts carry.
    const auto isPath = [&](const std::string& next) {
      return isLong || isThere(next) || kindOf(next) != FileKind::other;
    };
    while (option->get_type_name() == manyPaths && !rest.empty() && !looksLikeFlag(rest.front()) &&
           !trimmed(rest.front()).empty() && isPath(rest.front())) {
      rewritten.push_back(fmt::format("{}={}", known, takeFirst(rest)));
    }
  }
  return rewritten;
}

void WordApplier::apply(const std::string& word) {
  const size_t cut = word.find('=');
  const CLI::Option* option = app_.get_option_no_throw(word.substr(0, cut));
  if (option != nullptr && takesValue(*option) && option->get_group() != classicGroup &&
      option->get_multi_option_policy() != CLI::MultiOptionPolicy::TakeAll) {
    const std::string value = word.substr(cut + 1);
    if (const std::string& first = values_.emplace(option, value).first->second; first != value) {
      throw UsageError("{} takes one value, and is given both {} and {}", spelling(*option), shortened(first),
                       shortened(value));
    }
  }
  try {
    app_.parse(std::vector{word});
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", error.what());
  }
}

}  // namespace cascade
