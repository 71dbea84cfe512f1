#include "apps/image_features/kernel_text.hpp"

#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/text.hpp"

namespace cascade {
namespace {

std::optional<double> kernelNumber(std::string_view word) {
  const size_t slash = word.find('/');
  const std::optional<double> above = numberIn(word.substr(0, slash));
  const std::optional<double> below = slash == std::string_view::npos ? 1 : numberIn(word.substr(slash + 1));
  return above && below && *below != 0 ? std::optional(*above / *below) : std::nullopt;
}

/// Throws a `Failure` that starts with `origin`.
template <class Failure>
void addKernelRow(std::string_view text, const std::string& origin, cv::Mat1d& kernel) {
  const std::vector<std::string_view> words = splitWords(text, " \t\r;[]()\"");
  const auto hasInnerComma = [](std::string_view word) { return splitWords(word, ",").size() > 1; };
  if (words.size() > 1 && std::ranges::any_of(words, hasInnerComma))
    throw Failure("{}: commas could part the numbers or be decimal signs; write decimals with a point",
                  origin);
  std::vector<double> row;
  for (const std::string_view word : splitWords(text, " \t\r;[]()\",")) {
    const std::optional<double> value = kernelNumber(word);
    if (!value) throw Failure("{}: \"{}\" is not a number", origin, shortened(word));
    row.push_back(*value);
  }
  if (row.empty()) return;
  if (!kernel.empty() && std::ssize(row) != kernel.cols)
    throw Failure("{}: this row has {} numbers, and the first has {}", origin, row.size(), kernel.cols);
  kernel.push_back(cv::Mat(row).reshape(1, 1));
}

}  // namespace

cv::Mat parseKernel(const std::string& flag, const std::string& text) {
  cv::Mat1d kernel;
  if (isThere(text)) {
    for (const auto& [number, line] : readTextLines(text))
      addKernelRow<Error>(line, fmt::format("{}, line {}", text, number), kernel);
  } else {
    // NumPy prints rows as [[1, 0], [0, 1]].
    for (const std::string_view row : splitWords(text, ";\n]"))
      addKernelRow<UsageError>(row, flag + " names no file, and is no kernel", kernel);
  }
  if (kernel.empty()) throw UsageError("{} {} has no numbers", flag, shortened(text));
  return kernel;
}

}  // namespace cascade
