#include "samples/augmentation/hold_out.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

namespace cascade {
namespace {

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
