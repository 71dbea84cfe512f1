#pragma once

// Reading JSON as tools write it, with errors that name the place.

#include <nlohmann/json.hpp>

#include "features/base/errors.hpp"
#include "features/base/geometry.hpp"
#include "features/base/text.hpp"

namespace cascade {

/// Also from text such as "12.5".
inline double jsonNumber(const nlohmann::json& value) {
  const auto spelt = value.is_string() ? numberIn(trimmed(value.get<std::string>())) : std::nullopt;
  return spelt ? *spelt : value.get<double>();
}

/// Those of a list, of a list of lists, or of text such as "[1, 2]".
inline std::vector<double> jsonNumbers(const nlohmann::json& values) {
  std::vector<double> numbers;
  if (values.is_string()) {
    for (const std::string_view word : splitWords(values.get_ref<const std::string&>(), " ,;[]()"))
      numbers.push_back(jsonNumber(std::string(word)));
    return numbers;
  }
  for (const nlohmann::json& item : values) {
    // A loop over a single value visits that value.
    for (const nlohmann::json& inner : item) numbers.push_back(jsonNumber(inner));
  }
  return numbers;
}

/// Labels and ids are written as text or as numbers.
inline std::string jsonText(const nlohmann::json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number_integer() ? value.dump() : fmt::to_string(value.get<double>());
}

inline bool jsonFlag(const nlohmann::json& object, const char* key) {
  if (!object.contains(key) || object[key].is_null()) return false;
  return object[key].is_boolean() ? object[key].get<bool>()
                                  : isAmong(lowerCase(jsonText(object[key])), "1 true");
}

/// 0 by 0 unless both are there.
inline Size jsonSize(const nlohmann::json& object, const char* width, const char* height) {
  const auto side = [&](const char* key) {
    const bool isStated = object.contains(key) && !object[key].empty() && !jsonText(object[key]).empty();
    return isStated ? static_cast<int>(std::clamp<double>(jsonNumber(object[key]), 0, INT32_MAX)) : 0;
  };
  return {side(width), side(height)};
}

/// Runs `read`, and puts `origin` before the library's errors.
template <class Read>
void readJsonAt(const std::string& origin, const Read& read) {
  try {
    read();
  } catch (const nlohmann::json::exception& error) {
    const std::string_view what = error.what();
    throw Error("{}: {}", origin, shortened(what.substr(what.find("] ") + 2)));
  }
}

/// Calls `read` with each item of the list at `place`, and with the item's own place.
template <class Read>
void forEachJsonItem(const nlohmann::json& list, const std::string& place, const Read& read) {
  if (!list.is_array() && !list.is_null()) throw Error("{} is not a list", place);
  for (size_t index = 0; const nlohmann::json& item : list) {
    const std::string origin = fmt::format("{}[{}]", place, index++);
    readJsonAt(origin, [&] { read(item, origin); });
  }
}

}  // namespace cascade
