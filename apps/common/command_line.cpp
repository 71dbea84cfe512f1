#include "apps/common/command_line.hpp"

#include <deque>
#include <regex>

#include "apps/common/help_text.hpp"
#include "samples/io/image_file.hpp"
#include "trainer/training/folder/training_folder.hpp"

namespace cascade {
namespace {

bool looksLikeFlag(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0 &&
         word[1] != '.';
}

/// Options that are copied from a web page bring its no-break spaces. Quotes keep them.
std::string withPlainSpaces(std::string line) {
  for (size_t at = 0; (at = line.find("\u00A0", at)) < line.find_first_of("\"'");) line.replace(at, 2, " ");
  return std::string(trimmed(line));
}

/// What follows a name in a file of options, without its quotes or a comment after it.
std::string valueInLine(std::string_view rest) {
  rest = trimmed(rest);
  if (rest.starts_with('=') || rest.starts_with(':')) rest = trimmed(rest.substr(1));
  if (rest.starts_with('#')) return "";
  if (!rest.starts_with('"') && !rest.starts_with('\''))
    return std::string(trimmed(rest.substr(0, std::min(rest.find(" #"), rest.find("\t#")))));
  const size_t close = rest.find(rest.front(), 1);
  if (close == std::string_view::npos) throw UsageError("a quote is not closed");
  const std::string_view after = trimmed(rest.substr(close + 1));
  if (!after.empty() && !after.starts_with('#')) throw UsageError("\"{}\" follows the quoted value", after);
  return std::string(rest.substr(1, close - 1));
}

/// The options of one command line, or of one file.
class OptionReader {
 public:
  OptionReader(const Syntax& syntax, Command& command) : syntax_(syntax), command_(command) {}

  /// Takes the words apart, and applies none yet.
  void split(std::deque<std::string> words) {
    for (rest_ = std::move(words); !rest_.empty();) splitNext();
  }

  std::vector<std::string> valuesOf(std::string_view name) const {
    std::vector<std::string> values;
    for (const auto& [field, value] : found_) {
      if (field->name == name) values.push_back(value);
    }
    return values;
  }

  void applyAll() {
    for (const auto& [field, value] : found_) {
      // OpenCV's flags keep their last value, whatever the earlier ones are.
      if (!field->is(Field::inOpenCv) || field->is(Field::input) || value == valuesOf(field->name).back())
        apply(*field, value);
    }
  }

  /// One option a line: `name = value`, or as on the command line.
  void applyFile(const std::string& path) {
    for (const auto& [number, text] : readTextLines(path)) {
      const std::string line = withPlainSpaces(text);
      if (line.empty() || line.starts_with('#')) continue;
      try {
        const std::string name = line.substr(0, line.find_first_of("=: \t"));
        const Field* field = fieldNamed(command_.fields, name);
        if (field == nullptr) throw unknownOption(command_.fields, name);
        if (field->name == "config") throw UsageError("one file of options cannot name another");
        apply(*field, valueOrImplicit(*field, name, valueInLine(line.substr(name.size()))));
      } catch (const UsageError& error) {
        throw UsageError("{}, line {}: {}", path, number, error.what());
      }
    }
  }

 private:
  std::string take() {
    std::string word = std::move(rest_.front());
    rest_.pop_front();
    return word;
  }

  static std::string valueOrImplicit(const Field& field, const std::string& name, const std::string& value) {
    if (!value.empty() || field.valueName.empty()) return value.empty() ? "true" : value;
    if (field.implicitValue.empty()) throw UsageError("{} needs a value", name);
    return field.implicitValue;
  }

  bool valueFollows(const Field& field) const {
    if (field.valueName.empty() || rest_.empty()) return false;
    if (looksLikeFlag(rest_.front()) && fieldNamed(command_.fields, rest_.front()) != nullptr) return false;
    return field.implicitValue.empty() || numberIn(trimmed(rest_.front()));
  }

  void splitNext() {
    const std::string typed = take();
    const std::string word(trimmed(typed));
    if (word.empty()) return;
    if (syntax_.takesOperands && !looksLikeFlag(word)) return command_.operands.push_back(typed);
    const bool isLong = word.starts_with("--");
    const std::string name = isLong ? word.substr(0, word.find('=')) : word;
    const Field* field = looksLikeFlag(word) ? fieldNamed(command_.fields, name) : nullptr;
    if ((isLong || syntax_.takesOperands) && (field == nullptr || field->flag() != name))
      throw unknownOption(command_.fields, name);
    if (field == nullptr || field->is(Field::inOpenCv) == isLong) return dropStrayWords(word);
    if (field->flag() != name)
      warn("reading {} as {}; OpenCV's tool ignored it for its letter case", name, field->flag());
    const std::string value =
        word != name ? word.substr(name.size() + 1) : (valueFollows(*field) ? take() : "");
    if (word != name && value.empty() && !field->valueName.empty())
      throw UsageError("{} needs a value", name);
    found_.emplace_back(field, valueOrImplicit(*field, name, value));
    // After a flag of OpenCV's, other words may be the stray ones that old scripts carry.
    const auto isPath = [&](const std::string& next) {
      return !looksLikeFlag(next) && !trimmed(next).empty() &&
             (isLong || isThere(next) || kindOf(next) != FileKind::other);
    };
    while (field->valueName.ends_with("...") && !rest_.empty() && isPath(rest_.front()))
      found_.emplace_back(field, take());
  }

  /// Skips what follows `word` up to the next flag.
  void dropStrayWords(const std::string& word) {
    std::string dropped = word;
    while (!rest_.empty() && !looksLikeFlag(rest_.front())) dropped += " " + take();
    const auto former = syntax_.formerNames.find(lowerCase(word));
    const std::string nearest =
        former == syntax_.formerNames.end() ? nearestFlag(command_.fields, word) : former->second;
    warn("ignoring \"{}\", as OpenCV's tool does{}{}", shortened(dropped),
         nearest.empty() ? "" : "; the nearest real flag is ", nearest);
  }

  void apply(const Field& field, std::string value) {
    if (!field.valueName.empty() && !field.is(Field::inOpenCv) && !field.is(Field::repeats)) {
      if (const std::string& first = firstValues_.emplace(&field, value).first->second; first != value)
        throw UsageError("{} takes one value, and is given both {} and {}", field.flag(), shortened(first),
                         shortened(value));
    }
    // Scripts that compute a count often pass a fraction.
    static const std::regex fraction(R"(\s{0,9}([-+]?\d{1,20})?\.(\d{0,40})\s{0,9})");
    if (std::smatch parts;
        field.is(Field::count) && value.size() > 1 && std::regex_match(value, parts, fraction)) {
      const std::string whole = parts[1].matched ? parts.str(1) : "0";
      if (parts.str(2).find_first_not_of('0') != std::string::npos)
        warn("reading {0} {1} as {0} {2}", field.flag(), value, whole);
      value = whole;
    }
    field.parse(value);
    if (field.is(Field::inOpenCv) && !field.choices.empty() &&
        std::ranges::count(field.choices, value) == 0) {
      warn("reading {0} {1} as {0} {2}; OpenCV's tool ignored or refused it for its spelling", field.flag(),
           trimmed(value), field.choices[parseChoice(field.name, value, field.choices)]);
    }
    command_.given.insert(field.name);
    if (field.is(Field::input)) command_.guard().addInputs({value});
  }

  template <class... Args>
  void warn(fmt::format_string<Args...> format, Args&&... args) {
    command_.warnings.push_back(fmt::format(format, std::forward<Args>(args)...));
  }

  const Syntax& syntax_;
  Command& command_;
  std::deque<std::string> rest_;
  std::vector<std::pair<const Field*, std::string>> found_;
  std::map<const Field*, std::string> firstValues_;
};

}  // namespace

void Command::parse(Syntax syntax, const std::vector<std::string>& words) try {
  fields = std::move(syntax.fields);
  std::ranges::copy_if(fieldsOf(context), std::back_inserter(fields), [&](const Field& each) {
    return isAmong(each.name, syntax.contextFields + " overwrite");
  });
  using enum spdlog::level::level_enum;
  fields =
      fields + Fields{field("quiet", quiet, "Print only warnings and errors"),
                      choice("log_level", logLevel, {"debug", "info", "warning", "error"},
                             {debug, info, warn, err}, "How much to print"),
                      field("log_file", logFile, "Also append the diagnostics to this file").writes("FILE"),
                      {"config", "FILE", "Read options from a file, one a line", [](const std::string&) {},
                       Field::repeats | Field::input},
                      action("help", "Print this help", [] {}),
                      action("version", "Print the version", [] {})};
  OptionReader reader(syntax, *this);
  reader.split({words.begin(), words.end()});
  const auto isOn = [&](const std::string& name) {
    return std::ranges::any_of(reader.valuesOf(name),
                               [&](const auto& text) { return parsed<bool>(name, text); });
  };
  if (isOn("version")) reply = fmt::format("{} {}\n", syntax.program, CASCADE_VERSION);
  if (isOn("help") || words.empty()) reply = helpText(syntax.program, syntax.description, fields);
  if (!reply.empty()) return;
  // Files first, so that the command line overrides them.
  for (const std::string& file : reader.valuesOf("config")) OptionReader(syntax, *this).applyFile(file);
  reader.applyAll();
  if (context.overwrite) guard().allowOverwriting();
  guard().reserve(TrainingFolder::dependsOn);
} catch (const UsageError& error) {
  throw UsageError("{}", withFlags(error.what(), fields));
}

Fields pictureFields(ReadOptions& reading) {
  Fields fields = fieldsOf(reading);
  std::erase_if(fields, [](const Field& each) { return each.name == "classes"; });
  return fields;
}

}  // namespace cascade
