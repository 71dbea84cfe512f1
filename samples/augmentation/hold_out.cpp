#include "samples/augmentation/hold_out.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "features/base/geometry.hpp"

namespace cascade {
namespace {

constexpr int thumbnailLength = 1 << 13;

enum class Side : uint8_t { open, trained, heldOut };

/// The item's near-copies and theirs, or as many of them as show that they cannot be held out.
std::pair<std::vector<size_t>, Side> groupOf(size_t item, std::span<const Likeness> items,
                                             std::vector<Side>& sides, size_t room) {
  std::vector<size_t> group{item};
  sides[item] = Side::heldOut;
  std::vector<uint8_t> near(items.size());
  for (size_t next = 0; next < group.size(); ++next) {
    const NearCopyFinder finder(items[group[next]]);
    constexpr size_t grain = 512;
    tbb::parallel_for(tbb::blocked_range<size_t>(0, items.size(), grain), [&](const auto& range) {
      for (size_t i = range.begin(); i < range.end(); ++i)
        near[i] = sides[i] != Side::heldOut && finder.matches(items[i]) ? 1 : 0;
    });
    bool touchesTrained = false;
    for (size_t i = 0; i < items.size(); ++i) {
      if (near[i] == 0) continue;
      touchesTrained |= sides[i] == Side::trained;
      sides[i] = Side::heldOut;
      group.push_back(i);
    }
    if (touchesTrained || group.size() > room) return {group, Side::trained};
  }
  return {group, Side::heldOut};
}

}  // namespace

Likeness::Likeness(const cv::Mat& pixels, uint64_t source) : source_(source), small_(size_t{side} * side) {
  const auto span = [](int cell, int length) {
    return cv::Range(cell * length / side, divideUp((cell + 1) * length, side));
  };
  for (int i = 0; i < side * side; ++i) {
    const cv::Range rows = span(i / side, pixels.rows);
    const cv::Range columns = span(i % side, pixels.cols);
    int64_t sum = 0;
    for (int y = rows.start; y < rows.end; ++y)
      sum += std::accumulate(pixels.ptr(y) + columns.start, pixels.ptr(y) + columns.end, 0);
    small_[i] = static_cast<uint8_t>(sum / rows.size() / columns.size());
  }
  centred_ = thumbnailAt(0, 0, false);
}

Likeness::Thumbnail Likeness::thumbnailAt(int right, int down, bool mirrored) const {
  std::array<int, size_t{cells} * cells> sums{};
  for (int y = 0; y < 3 * cells; ++y) {
    for (int x = 0; x < 3 * cells; ++x)
      sums[y / 3 * cells + (mirrored ? cells - 1 - x / 3 : x / 3)] +=
          small_[(rim + down + y) * side + rim + right + x];
  }
  const double mean = std::accumulate(sums.begin(), sums.end(), 0.0) / sums.size();
  double squares = 1e-6;
  for (const int sum : sums) squares += (sum - mean) * (sum - mean);
  const double scale = thumbnailLength / std::sqrt(squares);
  Thumbnail thumbnail;
  std::ranges::transform(sums, thumbnail.begin(),
                         [&](int sum) { return static_cast<int16_t>((sum - mean) * scale); });
  return thumbnail;
}

NearCopyFinder::NearCopyFinder(const Likeness& original) : source_(original.source_) {
  for (const bool mirrored : {false, true}) {
    for (int down = -Likeness::rim; down <= Likeness::rim; ++down) {
      for (int right = -Likeness::rim; right <= Likeness::rim; ++right)
        shifted_[mirrored ? 1 : 0].push_back(original.thumbnailAt(right, down, mirrored));
    }
  }
}

bool NearCopyFinder::matches(const Likeness& other) const {
  const auto correlates = [&](const Likeness::Thumbnail& own, int percent) {
    return std::inner_product(own.begin(), own.end(), other.centred_.begin(), 0) >=
           thumbnailLength * thumbnailLength / 100 * percent;
  };
  return source_ == other.source_ || std::ranges::any_of(shifted_, [&](const auto& views) {
           return correlates(views[views.size() / 2], 65) &&
                  std::ranges::any_of(views, [&](const auto& view) { return correlates(view, 97); });
         });
}

Sides holdOut(std::span<const Likeness> items, size_t wanted, Random random) {
  std::vector<Side> sides(items.size());
  const size_t most = std::min(wanted + wanted / 2, items.size() / 2);
  size_t held = 0;
  size_t tries = 4 * wanted;  // each compares with every item
  for (const size_t item : random.order(items.size())) {
    if (sides[item] != Side::open) continue;
    if (held >= std::min(wanted, most) || tries-- == 0) break;
    const auto [group, side] = groupOf(item, items, sides, most - held);
    for (const size_t member : group) sides[member] = side;
    if (side == Side::heldOut) held += group.size();
  }
  Sides result;
  for (size_t i = 0; i < items.size(); ++i)
    (sides[i] == Side::heldOut ? result.heldOut : result.trained).push_back(i);
  return result;
}

}  // namespace cascade
