#pragma once

#include <span>
#include <vector>

#include "samples/augmentation/likeness.hpp"
#include "samples/windows/random.hpp"

namespace cascade {

struct Sides {
  std::vector<size_t> trained;
  std::vector<size_t> heldOut;
};

/// Holds about `wanted` of the items out. Near-copies, and theirs in turn, stay on one side, so a set of
/// near-copies alone has none to hold out.
Sides holdOut(std::span<const Likeness> items, size_t wanted, Random random);

}  // namespace cascade
