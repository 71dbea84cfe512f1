#include "samples/formats/description.hpp"

#include <numbers>

#include "samples/formats/path_finder.hpp"

namespace cascade {

Description& Reading::addNamed(const std::string& name, const Document& source, const std::string& origin) {
  found.push_back({{fmt::format("{}, {}", origin, shortened(name)), {}, true}, source.path(), name});
  return found.back();
}

Description& Reading::addSidecar(const Document& source, const std::string& statedName) {
  const std::string own = source.path().stem().string();
  // Pictures are often renamed together with their labels, and the name inside is left as it was.
  const bool renamed = std::filesystem::path(portablePath(statedName)).stem() != own;
  found.push_back({{fmt::format("the image of {}", source.path().string()), {}, true},
                   source.path(),
                   renamed ? own : statedName,
                   renamed ? statedName : ""});
  found.back().isSidecar = true;
  return found.back();
}

cv::Rect2d boundsOf(std::span<const double> coordinates) {
  if (coordinates.size() < 2) return {};
  cv::Point2d low(coordinates[0], coordinates[1]);
  cv::Point2d high = low;
  for (size_t i = 2; i + 1 < coordinates.size(); i += 2) {
    low = {std::min(low.x, coordinates[i]), std::min(low.y, coordinates[i + 1])};
    high = {std::max(high.x, coordinates[i]), std::max(high.y, coordinates[i + 1])};
  }
  return {low, high};
}

cv::Rect2d boundsOfTurned(cv::Rect2d box, double degrees) {
  if (degrees == 0 || box.empty()) return box;
  const double along = std::abs(std::cos(degrees / 180 * std::numbers::pi));
  const double across = std::abs(std::sin(degrees / 180 * std::numbers::pi));
  const cv::Size2d size(box.width * along + box.height * across, box.width * across + box.height * along);
  return {box.x + (box.width - size.width) / 2, box.y + (box.height - size.height) / 2, size.width,
          size.height};
}

size_t countNumbers(std::span<const std::string_view> words) {
  return std::ranges::count_if(words, [](std::string_view word) { return numberIn(word).has_value(); });
}

std::vector<TextLine> linesAfterTitle(std::vector<TextLine> lines) {
  const auto isTitle = [](const TextLine& line) {
    const std::vector<std::string_view> words = splitWords(line.text, " \t,;");
    return countNumbers(words) < std::min<size_t>(3, words.size());
  };
  lines.erase(lines.begin(), std::ranges::find_if_not(lines, isTitle));
  return lines;
}

}  // namespace cascade
