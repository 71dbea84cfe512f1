#include "samples/formats/yolo_settings.hpp"

#include "samples/formats/description.hpp"

namespace cascade {
namespace {

using Numbers = std::vector<double>;
using Points = std::vector<cv::Point2d>;

/// Labels reach a little past the picture.
constexpr double borderSlack = 0.1;

bool crossesItself(const Points& corners) {
  const auto separates = [](cv::Point2d a, cv::Point2d b, cv::Point2d p, cv::Point2d q) {
    return (b - a).cross(p - a) * (b - a).cross(q - a) < 0;
  };
  for (size_t i = 0; i + 1 < corners.size(); ++i) {
    for (size_t j = i + 2; j < corners.size(); ++j) {
      const cv::Point2d end = corners[(j + 1) % corners.size()];
      if (separates(corners[i], corners[i + 1], corners[j], end) &&
          separates(corners[j], end, corners[i], corners[i + 1]))
        return true;
    }
  }
  return false;
}

Points cornersOf(const Numbers& line) {
  Points corners;
  for (size_t i = 0; i + 1 < line.size(); i += 2) corners.emplace_back(line[i], line[i + 1]);
  return corners;
}

/// A visibility of 2, a track's number, or the -1 of a missing keypoint, is no corner.
bool hasOnlyCorners(const Numbers& line) {
  return line.size() % 2 == 0 &&
         std::ranges::none_of(line, [](double value) { return value >= 2 || value == -1; });
}

/// Read as a corner, a box's size lies apart from its keypoints, and their order makes no outline.
bool looksLikePolygon(const Numbers& line) {
  const Points corners = cornersOf(line);
  if (!hasOnlyCorners(line) || crossesItself(corners)) return false;
  Numbers withoutSecond = line;
  withoutSecond.erase(withoutSecond.begin() + 2, withoutSecond.begin() + 4);
  const cv::Rect2d rest = boundsOf(withoutSecond);
  return cv::norm(corners[1] - (rest.tl() + rest.br()) / 2) < 2.5 * std::hypot(rest.width, rest.height);
}

bool isTurnedBox(const Numbers& line) {
  const Points corners = cornersOf(line);
  return line.size() == 8 && cv::norm(corners[0] + corners[2] - corners[1] - corners[3]) < 0.004;
}

/// With `stride` 3, a visibility or a score follows each keypoint.
bool looksLikeKeypoints(const Numbers& line, size_t stride) {
  const cv::Rect2d box(line[0] - line[2] / 2, line[1] - line[3] / 2, line[2], line[3]);
  if ((line.size() - 4) % stride != 0 || box.empty() || std::min(box.x, box.y) < -borderSlack ||
      std::max(box.br().x, box.br().y) > 1 + borderSlack)
    return false;
  const cv::Rect2d around(box.x - box.width / 5, box.y - box.height / 5, 1.4 * box.width, 1.4 * box.height);
  size_t shown = 0;
  size_t inside = 0;
  for (size_t i = 4; i < line.size(); i += stride) {
    const cv::Point2d point(line[i], line[i + 1]);
    if (point.x <= 0 && point.y <= 0) continue;
    ++shown;
    inside += around.contains(point) ? 1 : 0;
  }
  return 5 * inside >= 4 * shown;
}

bool hasVisibilities(const Numbers& line) {
  for (size_t i = 6; i < line.size(); i += 3) {
    if (line[i] != std::floor(line[i])) return false;
  }
  return looksLikeKeypoints(line, 3);
}

/// A tracker writes a confidence and a whole number after the box.
bool isTrackedBox(const Numbers& line) {
  return line.size() == 6 && line[5] >= 1 && line[5] == std::floor(line[5]) &&
         looksLikeKeypoints({line.begin(), line.begin() + 4}, 2);
}

}  // namespace

std::optional<LongLines> kindOfLongLines(std::span<const Numbers> lines) {
  const size_t length = lines.front().size();
  // Every object has the same keypoints, and no skeleton in use has more than these.
  constexpr size_t mostKeypoints = 500;
  const auto differs = [&](const Numbers& line) { return line.size() != length; };
  const bool vary = std::ranges::any_of(lines, differs);
  const auto isPose = [](const Numbers& line) { return !hasOnlyCorners(line) && (line.size() - 4) % 3 == 0; };
  if (vary && std::ranges::none_of(lines, isPose) && !std::ranges::all_of(lines, hasVisibilities))
    return LongLines::polygons;
  size_t onlyPolygons = 0;
  size_t onlyKeypoints = 0;
  size_t neither = 0;
  for (const Numbers& line : lines) {
    if (line.size() > 4 + 3 * mostKeypoints || isTurnedBox(line)) {
      ++onlyPolygons;
      continue;
    }
    const bool flagged = hasVisibilities(line) || isTrackedBox(line);
    const bool asKeypoints = flagged || looksLikeKeypoints(line, 2) || looksLikeKeypoints(line, 3) ||
                             isPose(line) || (line.size() % 2 == 0 && !hasOnlyCorners(line));
    const bool asPolygon = !flagged && looksLikePolygon(line);
    onlyPolygons += asPolygon && !asKeypoints ? 1 : 0;
    onlyKeypoints += asKeypoints && !asPolygon ? 1 : 0;
    neither += !asKeypoints && !asPolygon ? 1 : 0;
  }
  if (onlyKeypoints > 4 * onlyPolygons && onlyKeypoints > neither) return LongLines::boxesWithKeypoints;
  // A polygon that is traced by hand may cross itself.
  if (onlyPolygons > 4 * onlyKeypoints && 4 * onlyPolygons >= neither) return LongLines::polygons;
  return std::nullopt;
}

}  // namespace cascade
