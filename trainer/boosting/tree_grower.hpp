#pragma once

#include <functional>
#include <optional>

#include "trainer/boosting/exact_split.hpp"

namespace cascade {

using SplitFinder = std::function<ExactSplit(const NodeSamples&)>;

struct GrownTree {
  Tree tree;
  std::vector<int> leafReached;  ///< per sample, by the stored splits
  /// The same, except that an active sample stays on the side that the search put it on.
  std::vector<int> leafFitted;
};

/// Nothing if not even the root can be split.
std::optional<GrownTree> growTree(const SampleTables& tables, const BoostState& state,
                                  std::vector<uint32_t> active, int maxDepth, const SplitFinder& findSplit);

}  // namespace cascade
