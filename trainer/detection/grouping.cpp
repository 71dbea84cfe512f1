#include "trainer/detection/grouping.hpp"

#include <tuple>

#include "features/base/box_groups.hpp"

namespace cascade {
namespace {

auto placeOf(const WindowGroup& window) {
  return std::tuple(window.box.width, window.box.height, window.box.y, window.box.x);
}

std::vector<WindowGroup> groupsOf(std::span<const WindowGroup> windows, int minNeighbours) {
  std::vector<Rect> boxes(windows.size());
  std::ranges::transform(windows, boxes.begin(), &WindowGroup::box);
  std::vector<WindowGroup> groups;
  for (const auto& [box, members] : groupBoxes(boxes, minNeighbours, MeanIn::f32)) {
    float margin = 0;
    for (const size_t i : members) margin = std::max(margin, windows[i].margin);
    groups.push_back({box, static_cast<int>(members.size()), margin});
  }
  return groups;
}

}  // namespace

double WindowGroup::score() const {
  if (ownScore) return *ownScore;
  const double fraction = margin / (1.0 + margin);
  return (1000.0 * windows + std::min(999.0, std::floor(1000 * fraction))) / 1000;
}

std::vector<WindowGroup> windowsOf(std::vector<WindowHit> hits, const DetectionPlan& plan) {
  std::ranges::sort(hits);
  std::vector<WindowGroup> windows;
  windows.reserve(hits.size());
  for (const WindowHit& hit : hits)
    windows.push_back({plan.levels[hit.level].boxAt(hit.column, hit.row), 1, hit.margin});
  // With a fine pyramid, several levels have boxes of one size.
  if (!std::ranges::is_sorted(windows, {}, placeOf)) std::ranges::stable_sort(windows, {}, placeOf);
  return windows;
}

std::vector<WindowGroup> groupWindows(std::span<const WindowGroup> windows, int minNeighbours, Size image) {
  std::vector<WindowGroup> detections =
      minNeighbours > 0 ? groupsOf(windows, minNeighbours) : std::vector(windows.begin(), windows.end());
  for (WindowGroup& detection : detections) {
    Rect& box = detection.box;
    box.width = std::min(box.width, image.width - box.x);
    box.height = std::min(box.height, image.height - box.y);
  }
  std::ranges::sort(detections, {}, [](const WindowGroup& detection) {
    return std::tuple(-detection.windows, -detection.margin, placeOf(detection));
  });
  return detections;
}

std::vector<WindowGroup> detectObjects(WindowDetector& detector, ImageView image, Size window,
                                       const PyramidOptions& options, int minNeighbours) {
  const DetectionPlan plan = detectionPlan(image.size, window, options);
  return groupWindows(windowsOf(detector.detect(image, plan, Detail::hits).hits, plan), minNeighbours,
                      image.size);
}

}  // namespace cascade
