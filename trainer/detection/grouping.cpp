#include "trainer/detection/grouping.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace cascade {
namespace {

constexpr double groupingTolerance = 0.2;

auto placeOf(const Detection& window) {
  return std::tuple(window.box.width, window.box.height, window.box.y, window.box.x);
}

class Components {
 public:
  explicit Components(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  size_t rootOf(size_t item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }
  void join(size_t first, size_t second) { parents_[rootOf(second)] = rootOf(first); }

 private:
  std::vector<size_t> parents_;
};

/// Joins each of the windows `smaller`, which have one size, to those of `larger` whose edges are all within
/// `reach` of its own. Both are indices from first to end.
void linkSizes(std::span<const Detection> windows, std::pair<size_t, size_t> smaller,
               std::pair<size_t, size_t> larger, int reach, Components& components) {
  const int widening = windows[larger.first].box.width - windows[smaller.first].box.width;
  const int heightening = windows[larger.first].box.height - windows[smaller.first].box.height;
  size_t top = larger.first;
  for (size_t i = smaller.first; i < smaller.second; ++i) {
    const Rect box = windows[i].box;
    const int left = box.x - reach;
    const int right = box.x + reach - widening;
    while (top < larger.second && windows[top].box.y < box.y - reach) ++top;
    for (size_t j = std::max(top, i + 1);
         j < larger.second && windows[j].box.y <= box.y + reach - heightening;) {
      const Rect other = windows[j].box;
      if (other.x >= left && other.x <= right) {
        components.join(i, j++);
        continue;
      }
      const std::pair wanted(other.x < left ? other.y : other.y + 1, left);
      const auto isBefore = [&](const Detection& window) {
        return std::pair(window.box.y, window.box.x) < wanted;
      };
      // Galloping, since the next one in reach is mostly near.
      size_t jump = 1;
      for (; j + jump < larger.second && isBefore(windows[j + jump]); jump *= 2) j += jump;
      j = std::partition_point(windows.begin() + j, windows.begin() + std::min(j + jump, larger.second),
                               isBefore) -
          windows.begin();
    }
  }
}

Components linkWindows(std::span<const Detection> windows) {
  std::vector<std::pair<size_t, size_t>> sizes;
  const auto sizeAt = [&](size_t i) { return Size{windows[i].box.width, windows[i].box.height}; };
  for (size_t i = 0; i < windows.size(); ++i) {
    if (i == 0 || sizeAt(i) != sizeAt(i - 1)) sizes.emplace_back(i, i);
    ++sizes.back().second;
  }
  Components components(windows.size());
  for (auto smaller = sizes.begin(); smaller != sizes.end(); ++smaller) {
    const Size size = sizeAt(smaller->first);
    const auto reach = static_cast<int>(groupingTolerance * (size.width + size.height) * 0.5);
    for (auto larger = smaller;
         larger != sizes.end() && sizeAt(larger->first).width - size.width <= 2 * reach; ++larger)
      linkSizes(windows, *smaller, *larger, reach, components);
  }
  return components;
}

std::vector<Detection> meanBoxes(std::span<const Detection> windows, int minNeighbours) {
  struct Sums {
    int64_t x = 0, y = 0, width = 0, height = 0;
    int count = 0;
    float margin = 0;
  };
  Components components = linkWindows(windows);
  std::vector<Sums> groups(windows.size());
  for (size_t i = 0; i < windows.size(); ++i) {
    Sums& sums = groups[components.rootOf(i)];
    const Rect box = windows[i].box;
    sums = {sums.x + box.x,           sums.y + box.y, sums.width + box.width,
            sums.height + box.height, sums.count + 1, std::max(sums.margin, windows[i].margin)};
  }
  std::vector<Detection> means;
  for (const Sums& sums : groups) {
    if (sums.count <= minNeighbours) continue;
    const float share = 1.F / static_cast<float>(sums.count);
    const auto mean = [&](int64_t sum) {
      return static_cast<int>(std::rint(static_cast<float>(sum) * share));
    };
    means.push_back(
        {{mean(sums.x), mean(sums.y), mean(sums.width), mean(sums.height)}, sums.count, sums.margin});
  }
  return means;
}

std::vector<Detection> withoutInnerBoxes(std::vector<Detection> groups) {
  std::ranges::sort(groups, {}, [](const Detection& group) { return group.box.y; });
  std::vector<bool> swallowed(groups.size());
  for (const Detection& outer : groups) {
    const auto slackX = static_cast<int>(std::rint(outer.box.width * groupingTolerance));
    const auto slackY = static_cast<int>(std::rint(outer.box.height * groupingTolerance));
    const int right = outer.box.x + outer.box.width + slackX;
    const int bottom = outer.box.y + outer.box.height + slackY;
    auto inner = std::ranges::lower_bound(groups, outer.box.y - slackY, {},
                                          [](const Detection& group) { return group.box.y; });
    for (; inner != groups.end() && inner->box.y < bottom; ++inner) {
      const Rect box = inner->box;
      const bool inside =
          box.x >= outer.box.x - slackX && box.x + box.width <= right && box.y + box.height <= bottom;
      if (inside && &*inner != &outer && (inner->windows < 3 || outer.windows > inner->windows))
        swallowed[inner - groups.begin()] = true;
    }
  }
  std::vector<Detection> kept;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (!swallowed[i]) kept.push_back(groups[i]);
  }
  return kept;
}

}  // namespace

double Detection::score() const {
  const double fraction = margin / (1.0 + margin);
  return (1000.0 * windows + std::min(999.0, std::floor(1000 * fraction))) / 1000;
}

std::vector<Detection> windowsOf(std::vector<WindowHit> hits, const DetectionPlan& plan) {
  std::ranges::sort(hits);
  std::vector<Detection> windows;
  windows.reserve(hits.size());
  for (const WindowHit& hit : hits)
    windows.push_back({plan.levels[hit.level].boxAt(hit.column, hit.row), 1, hit.margin});
  // With a fine pyramid, several levels have boxes of one size.
  if (!std::ranges::is_sorted(windows, {}, placeOf)) std::ranges::stable_sort(windows, {}, placeOf);
  return windows;
}

std::vector<Detection> groupWindows(std::span<const Detection> windows, int minNeighbours, Size image) {
  std::vector<Detection> detections = minNeighbours > 0 ? withoutInnerBoxes(meanBoxes(windows, minNeighbours))
                                                        : std::vector(windows.begin(), windows.end());
  for (Detection& detection : detections) {
    Rect& box = detection.box;
    box.width = std::min(box.width, image.width - box.x);
    box.height = std::min(box.height, image.height - box.y);
  }
  std::ranges::sort(detections, {}, [](const Detection& detection) {
    return std::tuple(-detection.windows, -detection.margin, placeOf(detection));
  });
  return detections;
}

std::vector<Detection> detectObjects(Detector& detector, ImageView image, Size window,
                                     const PyramidOptions& options, int minNeighbours) {
  const DetectionPlan plan = detectionPlan(image.size, window, options);
  return groupWindows(windowsOf(detector.detect(image, plan, Detail::hits).hits, plan), minNeighbours,
                      image.size);
}

}  // namespace cascade
