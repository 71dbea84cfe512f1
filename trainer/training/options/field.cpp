#include "trainer/training/options/field.hpp"

#include <charconv>
#include <cmath>

namespace cascade {
namespace {

/// Whether all of `text` is one number.
template <class Number>
bool readsAs(const std::string& text, Number& value) {
  std::string_view digits = trimmed(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  return error == std::errc() && end == digits.end();
}

}  // namespace

std::string Field::flag() const {
  std::string spelt = is(inOpenCv) ? "-" : "--";
  for (bool isFirst = true;
       const std::string_view part : splitWords(flagName.empty() ? name : flagName, "_")) {
    if (!isFirst && !is(inOpenCv)) spelt += '-';
    spelt += !isFirst && is(inOpenCv) ? static_cast<char>(std::toupper(part[0])) : part[0];
    spelt += part.substr(1);
    isFirst = false;
  }
  return spelt;
}

Field& Field::with(unsigned more, std::string spelt) {
  traits |= more;
  if (!spelt.empty()) flagName = std::move(spelt);
  return *this;
}

Field& Field::reads(std::string shown) { return writes(std::move(shown)).with(input); }

Field& Field::writes(std::string shown) {
  valueName = std::move(shown);
  return *this;
}

void parseValue(const std::string& name, const std::string& text, bool& value) {
  const std::string word = lowerCase(trimmed(text));
  value = isAmong(word, "true t yes y on enable 1");
  if (!value && !isAmong(word, "false f no n off disable 0"))
    throw UsageError("`{}` cannot be \"{}\"; it takes true or false", name, text);
}

void parseValue(const std::string& name, const std::string& text, int& value) {
  if (readsAs(text, value)) return;
  if (int64_t wide = 0; readsAs(text, wide)) throw UsageError("`{}` {} is too large", name, text);
  throw UsageError("`{}` takes a whole number, not \"{}\"", name, text);
}

void parseValue(const std::string& name, const std::string& text, uint64_t& value) {
  if (!readsAs(text, value))
    throw UsageError("`{}` cannot be \"{}\"; it takes a whole number from 0 to {}", name, text, UINT64_MAX);
}

void parseValue(const std::string& name, const std::string& text, double& value) {
  if (!readsAs(text, value) || std::isnan(value) || std::abs(value) > FLT_MAX)
    throw UsageError("`{}` takes a number, with a point for decimals, not \"{}\"", name, text);
}

void parseValue(const std::string& name, const std::string& text, cv::Size& value) {
  const auto side = [&](const std::string& word) {
    const std::optional<double> length = numberIn(trimmed(word));
    if (length && *length >= 0 && *length <= longestImageSide && *length == std::floor(*length))
      return static_cast<int>(*length);
    throw UsageError("`{}` cannot be \"{}\"; it takes WIDTHxHEIGHT, or one number for both, from 0 to {}",
                     name, text, longestImageSide);
  };
  const size_t cut = text.find_first_of("xX,");
  value = {side(text.substr(0, cut)), side(cut == std::string::npos ? text : text.substr(cut + 1))};
}

void parseValue(const std::string& name, const std::string& text, MemoryLimit& value) {
  const std::string word = lowerCase(trimmed(text));
  const size_t cut = std::min(word.find_first_not_of("0123456789."), word.size());
  const double number = numberIn(word.substr(0, cut)).value_or(0);
  const std::string_view unit = trimmed(std::string_view(word).substr(cut));
  if (unit == "%" && number > 0 && number <= 100) value.share = number / 100;
  for (const auto& [units, factor] :
       {std::pair("k kb kib", 0x1p10), {"m mb mib", 0x1p20}, {"g gb gib", 0x1p30}, {"t tb tib", 0x1p40}}) {
    if (isAmong(unit.empty() ? "m" : unit, units) && number > 0 && number * factor < 0x1p62)
      value.bytes = static_cast<size_t>(number * factor);
  }
  if (value.share || value.bytes) return;
  throw UsageError("`{}` cannot be \"{}\"; it takes a size such as 512M or 4G, or a share such as 25%", name,
                   text);
}

size_t parseChoice(const std::string& name, const std::string& text,
                   std::span<const std::string_view> names) {
  const std::string word = lowerCase(trimmed(text));
  if (const auto found = std::ranges::find(names, word, lowerCase); found != names.end())
    return found - names.begin();
  if (name == "feature_type" && word == "hog")
    throw UsageError("`feature_type` HOG is refused: {}", whyNotHog);
  throw UsageError("`{}` cannot be \"{}\"; it takes {}", name, text, fmt::join(names, ", "));
}

Field field(const std::string& name, std::vector<std::filesystem::path>& target, const std::string& help) {
  return {name, "PATH...", help, [&target](const std::string& text) { target.emplace_back(text); },
          Field::repeats | Field::input};
}

Field field(const std::string& name, Dataset& target, const std::string& help) {
  Field made = field(name, target.paths, help);
  made.dataset = &target;
  made.isGiven = [&target] { return !target.empty(); };
  return made;
}

Field action(const std::string& name, const std::string& help, const std::function<void()>& turnOn) {
  return {name, "", help, [=](const std::string& text) {
            if (parsed<bool>(name, text)) turnOn();
          }};
}

}  // namespace cascade
