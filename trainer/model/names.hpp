#pragma once

// How options and files spell the choices.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "trainer/model/cascade.hpp"

namespace cascade {

constexpr std::array<std::string_view, 2> namesOf(FeatureType /*kind*/) { return {"HAAR", "LBP"}; }
constexpr std::array<std::string_view, 3> namesOf(HaarMode /*kind*/) { return {"BASIC", "CORE", "ALL"}; }
constexpr std::array<std::string_view, 4> namesOf(BoostType /*kind*/) { return {"DAB", "RAB", "LB", "GAB"}; }
constexpr std::array<std::string_view, 4> namesOf(Recipe /*kind*/) {
  return {"classic", "fast", "balanced", "best"};
}

inline constexpr std::string_view whyNotHog = "OpenCV 3 and later cannot load a HOG cascade. Use HAAR or LBP";

template <class Choice>
std::string nameOf(Choice choice) {
  return std::string(namesOf(choice)[static_cast<size_t>(choice)]);
}

template <class Choice>
std::optional<Choice> choiceNamed(std::string_view name) {
  constexpr auto names = namesOf(Choice{});
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Choice>(found - names.begin());
}

}  // namespace cascade
