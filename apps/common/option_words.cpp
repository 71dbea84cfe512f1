#include "apps/common/option_words.hpp"

#include <algorithm>
#include <numeric>

#include "samples/errors.hpp"
#include "samples/files.hpp"

namespace cascade {
namespace {

constexpr const char* classicGroup = "Flags of opencv_traincascade";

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

bool looksLikeFlag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0 &&
         word[1] != '.';
}

class ClassicFormatter : public CLI::Formatter {
 public:
  std::string make_option_name(const CLI::Option* option, bool /*positional*/) const override {
    return spelling(*option);
  }
};

}  // namespace

CLI::Option* classic(CLI::Option* option) { return option->group(classicGroup); }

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

std::string nearestOption(const CLI::App& app, std::string_view word) {
  const std::string name = bareName(word);
  return spelling(*std::ranges::min(app.get_options(), {}, [&](const CLI::Option* option) {
    const std::string other = bareName(spelling(*option));
    const bool abbreviated = name.size() > 2 && other.find(name) != std::string::npos;
    return abbreviated ? 1 : editDistance(name, other);
  }));
}

std::vector<std::string> rewriteWords(const CLI::App& app, const std::vector<std::string>& words,
                                      const std::map<std::string, std::string>& formerNames,
                                      Warnings& warnings) {
  std::vector<std::string> rewritten;
  for (auto next = words.begin(); next != words.end();) {
    const std::string word(trimmed(*next++));
    if (word.empty()) continue;
    const bool isLong = word.starts_with("--");
    const std::string name = isLong ? word.substr(0, word.find('=')) : word;
    const CLI::Option* option = looksLikeFlag(word) ? findOption(app, name) : nullptr;
    if (isLong && (option == nullptr || spelling(*option) != name)) {
      throw UsageError("there is no option {}; the nearest is {}", name, nearestOption(app, name));
    }
    if (option == nullptr || spelling(*option).starts_with("--") != isLong) {
      std::string dropped = word;
      while (next != words.end() && !looksLikeFlag(*next)) dropped += " " + *next++;
      const auto former = formerNames.find(lowerCase(word));
      warnings.push_back(
          fmt::format("ignoring \"{}\", as opencv_traincascade does; the nearest real flag is {}", dropped,
                      former == formerNames.end() ? nearestOption(app, word) : former->second));
      continue;
    }
    if (spelling(*option) != name) {
      warnings.push_back(fmt::format("reading {} as {}; opencv_traincascade ignored it for its letter case",
                                     name, spelling(*option)));
    }
    rewritten.push_back("--" + option->get_lnames().front() + word.substr(name.size()));
    if (!takesValue(*option)) continue;
    if (word == name && next != words.end() && (!looksLikeFlag(*next) || findOption(app, *next) == nullptr)) {
      rewritten.back() += "=" + *next++;
    }
    if (rewritten.back().size() <= option->get_lnames().front().size() + std::string_view("--=").size()) {
      throw UsageError("{} needs a value", name);
    }
  }
  return rewritten;
}

void applyWords(CLI::App& app, std::vector<std::string> words) {
  std::ranges::reverse(words);  // as CLI11 wants them
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", error.what());
  }
}

}  // namespace cascade
