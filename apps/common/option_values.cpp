#include "apps/common/option_values.hpp"

#include <cfloat>
#include <charconv>
#include <cmath>

#include "features/base/input_limits.hpp"

namespace cascade {
namespace {

double parse(const std::string& flag, const std::string& text, std::chars_format format,
             std::string_view kind) {
  std::string_view digits = trimmed(text);
  if (digits.starts_with('+')) digits.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, format);
  if (error != std::errc() || end != digits.end() || std::isnan(value) || std::abs(value) > FLT_MAX) {
    throw UsageError("{} takes {}, not \"{}\"", flag, kind, text);
  }
  return value;
}

}  // namespace

double parseNumber(const std::string& flag, const std::string& text) {
  return parse(flag, text, std::chars_format::general, "a number, with a point for decimals");
}

int parseInteger(const std::string& flag, const std::string& text, Warnings& warnings) {
  const double value = parse(flag, text, std::chars_format::fixed, "a whole number");
  if (std::abs(value) > INT32_MAX) throw UsageError("{} {} is too large", flag, text);
  const auto whole = static_cast<int>(value);
  if (whole != value) warnings.push_back(fmt::format("reading {0} {1} as {0} {2}", flag, text, whole));
  return whole;
}

uint64_t parseSeed(const std::string& flag, const std::string& text) {
  const std::string_view digits = trimmed(text);
  uint64_t seed = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), seed);
  if (error != std::errc() || end != digits.end())
    throw UsageError("{} cannot be \"{}\"; it takes a whole number from 0 to {}", flag, text, UINT64_MAX);
  return seed;
}

MemoryLimit parseMemory(const std::string& flag, const std::string& text) {
  const std::string word = lowerCase(trimmed(text));
  const size_t cut = std::min(word.find_first_not_of("0123456789."), word.size());
  const double number = numberIn(word.substr(0, cut)).value_or(0);
  const std::string_view unit = trimmed(std::string_view(word).substr(cut));
  if (unit == "%" && number > 0 && number <= 100) return {.share = number / 100};
  for (const auto& [letter, factor] : {std::pair("k", 0x1p10), {"m", 0x1p20}, {"g", 0x1p30}, {"t", 0x1p40}}) {
    const bool isNamed =
        (unit.empty() && factor == 0x1p20) ||
        (unit.starts_with(letter) && (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib"));
    if (isNamed && number > 0 && number * factor < 0x1p62)
      return {.bytes = static_cast<size_t>(number * factor)};
  }
  throw UsageError("{} cannot be \"{}\"; it takes a size such as 512M or 4G, or a share such as 25%", flag,
                   text);
}

Size parseSize(const std::string& flag, const std::string& text) {
  const auto refusal = [&] {
    return UsageError("{} cannot be \"{}\"; it takes WIDTHxHEIGHT, or one number for both, from 0 to {}",
                      flag, text, longestImageSide);
  };
  const auto side = [&](std::string_view word) {
    const std::optional<double> value = numberIn(trimmed(word));
    if (!value || *value < 0 || *value > longestImageSide || *value != std::floor(*value)) throw refusal();
    return static_cast<int>(*value);
  };
  const size_t cut = text.find_first_of("xX,");
  const int width = side(std::string_view(text).substr(0, cut));
  return {width, cut == std::string::npos ? width : side(std::string_view(text).substr(cut + 1))};
}

}  // namespace cascade
