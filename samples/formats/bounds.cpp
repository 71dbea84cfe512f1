#include <cmath>
#include <numbers>

#include "samples/formats/formats.hpp"

namespace cascade {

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

}  // namespace cascade
