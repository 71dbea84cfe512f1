#pragma once

#include <cstdint>
#include <vector>

#include "trainer/boosting/boost_state.hpp"

namespace cascade {

/// The active samples that reach one node of a tree, and their totals.
struct NodeSamples {
  /// `members` must ascend: sums are taken in that order.
  NodeSamples(const BoostState& boostState, std::vector<uint32_t> members);

  double leafValue() const;
  /// Whether the node has enough samples, and they differ enough, to look for a split.
  bool isWorthSplitting() const;
  /// The quality of a split that leaves no error.
  double perfectQuality() const { return state.classifies() ? weight : squaredTargets; }

  const BoostState& state;
  std::vector<uint32_t> samples;
  double classWeights[2] = {};  ///< negative, positive
  double weight = 0;
  double targets = 0;  ///< these two sums are weighted
  double squaredTargets = 0;
};

}  // namespace cascade
