#pragma once

// One option, bound to the variable that it sets. Lists of fields drive the command line, files of options,
// the manifest and Python's keywords, which all give and take values as text.

#include <fmt/ranges.h>

#include <functional>
#include <span>

#include "features/base/errors.hpp"
#include "features/base/input_limits.hpp"
#include "features/base/text.hpp"
#include "trainer/backend/memory_limit.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"

namespace cascade {

struct Field {
  enum Trait : uint8_t {
    inOpenCv = 1,  ///< OpenCV's tools have it, and spell it in camel case after one dash
    ofRecipe = 2,  ///< the classic method does not have it
    repeats = 4,   ///< each value adds to a list
    input = 8,     ///< its values name files that must not be overwritten
    count = 16,    ///< it takes a whole number
  };

  std::string name;       ///< in snake case
  std::string valueName;  ///< for help, such as N=2000; empty for a switch, whose values are true and false
  std::string help;
  std::function<void(const std::string& text)> parse;  ///< throws UsageError
  unsigned traits = 0;
  std::string flagName = {};       ///< on the command line, if that differs from `name`
  std::string implicitValue = {};  ///< for a flag that may stand without a value
  std::vector<std::string_view> choices = {};
  Dataset* dataset = nullptr;                  ///< the bound variable, if it is a Dataset
  std::function<void()> requireValid = [] {};  ///< for a value that did not come through `parse`
  std::function<bool()> isGiven = {};
  // Only a training option that has a plain value in TrainingSettings has these two.
  std::function<void()> apply = {};           ///< copies the option to that value, if it was given
  std::function<std::string()> setting = {};  ///< gives that value

  bool is(Trait trait) const { return (traits & trait) != 0; }
  /// As users type it.
  std::string flag() const;

  /// Adds traits, and perhaps a `flagName`.
  Field& with(unsigned more, std::string spelt = "");
  /// Names the value of a path, and says whether that is read or written.
  Field& reads(std::string shown);
  Field& writes(std::string shown);
};

using Fields = std::vector<Field>;

// Each reads `text` as a value of the option `name`. Numbers are decimal, even 010, as in OpenCV's tools.
void parseValue(const std::string& name, const std::string& text, bool& value);
void parseValue(const std::string& name, const std::string& text, int& value);
void parseValue(const std::string& name, const std::string& text, uint64_t& value);
void parseValue(const std::string& name, const std::string& text, double& value);
/// Takes 30x40, 30,40 or, for a square, 30.
void parseValue(const std::string& name, const std::string& text, cv::Size& value);
/// Takes 4G, 1.5 GiB, 512M, a bare number of MiB, or 25%.
void parseValue(const std::string& name, const std::string& text, MemoryLimit& value);
/// The place of `text` among the names, in any letter case.
size_t parseChoice(const std::string& name, const std::string& text, std::span<const std::string_view> names);

template <class Value>
Value parsed(const std::string& name, const std::string& text) {
  Value value{};
  if constexpr (std::is_enum_v<Value>) {
    value = static_cast<Value>(parseChoice(name, text, namesOf(value)));
  } else if constexpr (std::is_convertible_v<std::string, Value>) {
    value = text;
  } else {
    parseValue(name, text, value);
  }
  return value;
}

template <class Value>
std::string asText(const Value& value) {
  if constexpr (std::is_enum_v<Value>) {
    return nameOf(value);
  } else {
    return fmt::to_string(value);
  }
}

/// For a variable of any of the types above, a path or a string, or an optional of one.
template <class Target>
Field field(const std::string& name, Target& target, const std::string& help,
            [[maybe_unused]] Range range = {}) {
  using Value = decltype(std::optional(target))::value_type;
  constexpr bool isNumber = std::is_same_v<Value, int> || std::is_same_v<Value, double>;
  Field made{name, "", help, {}};
  if constexpr (isNumber) {
    made.requireValid = [=, &target] {
      if (const std::optional<Value> value = target) requireInRange(name, *value, range);
    };
  }
  if constexpr (std::is_same_v<Value, cv::Size>) {
    made.requireValid = [=, &target] {
      const cv::Size size = std::optional(target).value_or(cv::Size());
      for (const int side : {size.width, size.height}) requireInRange(name, side, {0, longestImageSide});
    };
    made.valueName = "WxH";
  }
  made.parse = [name, &target, requireValid = made.requireValid](const std::string& text) {
    target = parsed<Value>(name, text);
    requireValid();
  };
  made.isGiven = [&target] { return target != Target(); };
  if constexpr (std::is_enum_v<Value>) {
    made.valueName = "NAME";
    std::ranges::copy(namesOf(Value()), std::back_inserter(made.choices));
  }
  if (isNumber || std::is_same_v<Value, uint64_t>) made.valueName = std::is_integral_v<Value> ? "N" : "X";
  if constexpr (isNumber && std::is_same_v<Target, Value>) made.valueName += "=" + asText(target);
  return made.with(std::is_same_v<Value, int> ? Field::count : 0);
}

/// These two take any number of paths.
Field field(const std::string& name, std::vector<std::filesystem::path>& target, const std::string& help);
Field field(const std::string& name, Dataset& target, const std::string& help);
/// A switch that calls `turnOn`.
Field action(const std::string& name, const std::string& help, const std::function<void()>& turnOn);

}  // namespace cascade
