#include "apps/common/help_text.hpp"

#include <numeric>

#include "trainer/training/options/field_tables.hpp"

namespace cascade {
namespace {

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

}  // namespace

std::string helpText(const std::string& program, const std::string& description, const Fields& fields) {
  std::array<std::string, 3> groups;
  for (const Field& field : fields) {
    groups[field.is(Field::inOpenCv) ? 0 : (field.is(Field::ofRecipe) ? 2 : 1)] +=
        fmt::format("  {:<35} {}\n", field.flag() + " " + field.valueName, field.help);
  }
  constexpr std::array titles{"Flags of OpenCV's tool", "Options", "Options of the recipes"};
  std::string text = fmt::format("{}\nUsage: {} [OPTIONS]\n", description, program);
  for (size_t i = 0; i < groups.size(); ++i)
    text += groups[i].empty() ? "" : fmt::format("\n{}:\n{}", titles[i], groups[i]);
  return withFlags(text, fields);
}

const Field* fieldNamed(const Fields& fields, std::string_view word) {
  const auto found =
      std::ranges::find(fields, bareName(word), [](const Field& field) { return bareName(field.flag()); });
  return found == fields.end() ? nullptr : &*found;
}

std::string nearestFlag(const Fields& fields, std::string_view word) {
  const std::string name = bareName(shortened(word));
  std::string nearest;
  size_t least = SIZE_MAX;
  for (const Field& field : fields) {
    const std::string flag = field.flag();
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

UsageError unknownOption(const Fields& fields, std::string_view word) {
  const std::string nearest = nearestFlag(fields, word);
  return UsageError("there is no option {}{}{}", shortened(word), nearest.empty() ? "" : "; the nearest is ",
                    nearest);
}

}  // namespace cascade
