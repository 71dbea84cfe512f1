#include "features/base/box_groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace cascade {
namespace {

constexpr double groupingTolerance = 0.2;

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
void linkSizes(std::span<const Rect> windows, std::pair<size_t, size_t> smaller,
               std::pair<size_t, size_t> larger, int reach, Components& components) {
  const int widening = windows[larger.first].width - windows[smaller.first].width;
  const int heightening = windows[larger.first].height - windows[smaller.first].height;
  size_t top = larger.first;
  for (size_t i = smaller.first; i < smaller.second; ++i) {
    const Rect box = windows[i];
    const int left = box.x - reach;
    const int right = box.x + reach - widening;
    while (top < larger.second && windows[top].y < box.y - reach) ++top;
    for (size_t j = std::max(top, i + 1); j < larger.second && windows[j].y <= box.y + reach - heightening;) {
      const Rect other = windows[j];
      if (other.x >= left && other.x <= right) {
        components.join(i, j++);
        continue;
      }
      const std::pair wanted(other.x < left ? other.y : other.y + 1, left);
      const auto isBefore = [&](const Rect& window) { return std::pair(window.y, window.x) < wanted; };
      // Galloping, since the next one in reach is mostly near.
      size_t jump = 1;
      for (; j + jump < larger.second && isBefore(windows[j + jump]); jump *= 2) j += jump;
      j = std::partition_point(windows.begin() + j, windows.begin() + std::min(j + jump, larger.second),
                               isBefore) -
          windows.begin();
    }
  }
}

/// `windows` must be ordered by size, row and column.
Components linkWindows(std::span<const Rect> windows) {
  std::vector<std::pair<size_t, size_t>> sizes;
  const auto sizeAt = [&](size_t i) { return Size{windows[i].width, windows[i].height}; };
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

/// For each box, a number that it shares with those of its cluster.
std::vector<size_t> clustersOf(std::span<const Rect> boxes) {
  std::vector<size_t> order(boxes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto place = [&](size_t i) {
    return std::tuple(boxes[i].width, boxes[i].height, boxes[i].y, boxes[i].x);
  };
  if (!std::ranges::is_sorted(order, {}, place)) std::ranges::sort(order, {}, place);
  std::vector<Rect> sorted(boxes.size());
  std::ranges::transform(order, sorted.begin(), [&](size_t i) { return boxes[i]; });
  Components components = linkWindows(sorted);
  std::vector<size_t> clusters(boxes.size());
  for (size_t i = 0; i < order.size(); ++i) clusters[order[i]] = components.rootOf(i);
  return clusters;
}

template <class Real>
Rect meanBox(std::span<const Rect> boxes, const std::vector<size_t>& members) {
  const auto mean = [&](int Rect::* field) {
    int64_t sum = 0;
    for (const size_t i : members) sum += boxes[i].*field;
    return static_cast<int>(std::rint(static_cast<Real>(sum) * (1 / static_cast<Real>(members.size()))));
  };
  return {mean(&Rect::x), mean(&Rect::y), mean(&Rect::width), mean(&Rect::height)};
}

std::vector<BoxGroup> withoutInnerBoxes(std::vector<BoxGroup> groups) {
  std::vector<size_t> downwards(groups.size());
  std::iota(downwards.begin(), downwards.end(), 0);
  const auto topOf = [&](size_t i) { return groups[i].box.y; };
  std::ranges::sort(downwards, {}, topOf);
  std::vector<bool> swallowed(groups.size());
  for (const BoxGroup& outer : groups) {
    const auto slackX = static_cast<int>(std::rint(outer.box.width * groupingTolerance));
    const auto slackY = static_cast<int>(std::rint(outer.box.height * groupingTolerance));
    const int right = outer.box.x + outer.box.width + slackX;
    const int bottom = outer.box.y + outer.box.height + slackY;
    auto next = std::ranges::lower_bound(downwards, outer.box.y - slackY, {}, topOf);
    for (; next != downwards.end() && topOf(*next) < bottom; ++next) {
      const auto& [box, members] = groups[*next];
      const bool inside =
          box.x >= outer.box.x - slackX && box.x + box.width <= right && box.y + box.height <= bottom;
      if (inside && &groups[*next] != &outer && (members.size() < 3 || outer.members.size() > members.size()))
        swallowed[*next] = true;
    }
  }
  std::erase_if(groups, [&](const BoxGroup& group) { return swallowed[&group - groups.data()]; });
  return groups;
}

}  // namespace

std::vector<BoxGroup> groupBoxes(std::span<const Rect> boxes, int threshold, MeanIn precision) {
  const std::vector<size_t> clusters = clustersOf(boxes);
  std::vector<int> sizes(boxes.size());
  for (const size_t cluster : clusters) ++sizes[cluster];
  std::vector<BoxGroup> groups;
  std::vector<size_t> groupOfCluster(boxes.size(), SIZE_MAX);
  for (size_t i = 0; i < boxes.size(); ++i) {
    if (sizes[clusters[i]] <= threshold) continue;
    size_t& group = groupOfCluster[clusters[i]];
    if (group == SIZE_MAX) {
      group = groups.size();
      groups.emplace_back().members.reserve(sizes[clusters[i]]);
    }
    groups[group].members.push_back(i);
  }
  for (auto& [box, members] : groups)
    box = precision == MeanIn::f32 ? meanBox<float>(boxes, members) : meanBox<double>(boxes, members);
  return withoutInnerBoxes(std::move(groups));
}

}  // namespace cascade
