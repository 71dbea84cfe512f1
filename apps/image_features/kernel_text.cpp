#include "apps/image_features/operations.hpp"

#include <regex>

namespace cascade {
namespace {

std::optional<double> kernelNumber(std::string_view word) {
  const size_t slash = word.find('/');
  const std::optional<double> above = numberIn(word.substr(0, slash));
  const std::optional<double> below = slash == std::string_view::npos ? 1 : numberIn(word.substr(slash + 1));
  return above && below && *below != 0 ? std::optional(*above / *below) : std::nullopt;
}

bool mayHaveDecimalComma(std::string_view word) {
  static const std::regex number(R"([-+]?\d{1,20},\d{1,20})");
  return std::regex_match(word.begin(), word.end(), number);
}

/// Throws a `Refusal` that starts with `origin`.
template <class Refusal>
void addKernelRow(std::string_view text, const std::string& origin, cv::Mat1d& kernel) {
  static const std::regex emptyCell(R"([,;] ?[,;] ?[^,;\s])");
  for (const std::string_view word : splitWords(text, " \t\r;[]\"")) {
    if (mayHaveDecimalComma(word))
      throw Refusal(
          "{}: {} could be one number or two; write decimals with a point, or a space after the comma",
          origin, word);
  }
  if (std::regex_search(text.begin(), text.end(), emptyCell))
    throw Refusal("{}: a cell is empty; write 0", origin);
  std::vector<double> row;
  for (const std::string_view word : splitWords(text, " \t\r;[]\",")) {
    const std::optional<double> value = kernelNumber(word);
    if (!value) throw Refusal("{}: \"{}\" is not a number", origin, shortened(word));
    row.push_back(*value);
  }
  if (row.empty()) return;
  if (!kernel.empty() && std::ssize(row) != kernel.cols)
    throw Refusal("{}: this row has {} numbers, and the first has {}", origin, row.size(), kernel.cols);
  kernel.push_back(cv::Mat(row).reshape(1, 1));
}

/// NumPy prints rows as [[1, 0], [0, 1]].
std::vector<std::string_view> kernelRows(std::string_view text) { return splitWords(text, ";\n]"); }

/// A spreadsheet's semicolons part single numbers, and those of a typed kernel part rows.
std::vector<std::string_view> kernelRowsOfLine(std::string_view line) {
  const auto hasSeveral = [](std::string_view part) {
    return !mayHaveDecimalComma(part) && splitWords(part, " \t\r[\",").size() > 1;
  };
  const std::vector<std::string_view> parts = kernelRows(line);
  return std::ranges::any_of(parts, hasSeveral) ? parts : std::vector{line};
}

}  // namespace

cv::Mat parseKernel(const std::string& flag, const std::string& text) {
  cv::Mat1d kernel;
  if (isThere(text)) {
    for (const auto& [number, line] : readTextLines(text)) {
      for (const std::string_view row : kernelRowsOfLine(line))
        addKernelRow<Error>(row, fmt::format("{}, line {}", text, number), kernel);
    }
  } else {
    for (const std::string_view row : kernelRows(text))
      addKernelRow<UsageError>(row, flag + " names no file, and is no kernel", kernel);
  }
  if (kernel.empty()) throw UsageError("{} {} has no numbers", flag, shortened(text));
  return kernel;
}

}  // namespace cascade
