#include "samples/augmentation/hold_out.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "features/geometry.hpp"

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
    constexpr size_t grain = 2048;
    tbb::parallel_for(tbb::blocked_range<size_t>(0, items.size(), grain), [&](const auto& range) {
      for (size_t i = range.begin(); i < range.end(); ++i)
        near[i] = sides[i] != Side::heldOut && items[i].isNearCopyOf(items[group[next]]) ? 1 : 0;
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

Likeness::Likeness(const cv::Mat& pixels, uint64_t source) : source_(source) {
  const auto span = [](int cell, int length) {
    return cv::Range(cell * length / side, divideUp((cell + 1) * length, side));
  };
  std::array<double, size_t{side} * side> cells{};
  for (int i = 0; i < side * side; ++i) {
    const cv::Mat cell = pixels(span(i / side, pixels.rows), span(i % side, pixels.cols));
    int64_t sum = 0;
    for (int y = 0; y < cell.rows; ++y) sum += std::accumulate(cell.ptr(y), cell.ptr(y) + cell.cols, 0);
    cells[i] = static_cast<double>(sum) / static_cast<double>(cell.total());
  }
  const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / cells.size();
  double squares = 1e-6;
  for (const double cell : cells) squares += (cell - mean) * (cell - mean);
  for (int i = 0; i < side * side; ++i) {
    mirrored_[i - i % side + side - 1 - i % side] = plain_[i] =
        static_cast<int16_t>((cells[i] - mean) * thumbnailLength / std::sqrt(squares));
  }
}

bool Likeness::isNearCopyOf(const Likeness& other) const {
  const auto correlates = [&](const Thumbnail& theirs) {
    constexpr int least = thumbnailLength * thumbnailLength / 100 * 98;
    return std::inner_product(plain_.begin(), plain_.end(), theirs.begin(), 0) >= least;
  };
  return source_ == other.source_ || correlates(other.plain_) || correlates(other.mirrored_);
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
