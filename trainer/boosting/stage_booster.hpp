#pragma once

#include <functional>
#include <optional>

#include "trainer/boosting/split_search.hpp"
#include "trainer/interface/events.hpp"

namespace cascade {

using SplitFinder = std::function<ExactSplit(const NodeSamples&)>;

struct GrownTree {
  Tree tree;
  std::vector<int> leafReached;  ///< per sample, by the stored splits
  /// The same, except that an active sample stays on the side that the search put it on.
  std::vector<int> leafFitted;
};

/// Grows one weak classifier, a decision tree, on the `active` samples. Nothing if the root cannot be split.
std::optional<GrownTree> growTree(const SampleTables& tables, const BoostState& state,
                                  std::vector<uint32_t> active, int maxDepth, const SplitFinder& findSplit);

enum class StageEnd : uint8_t { reachedRate, treeLimit, noSplit, noActiveSamples };

struct BoostedStage {
  Stage stage;  ///< may have no tree
  StageRates rates;
  StageEnd end = StageEnd::reachedRate;
};

/// Adds trees until the stage rejects enough negatives. The first `positiveCount` samples are the positives.
BoostedStage boostStage(const SampleTables& tables, size_t positiveCount, const BoostParams& params,
                        const SplitFinder& findSplit,
                        const std::function<void(const StageRates&)>& onTree = {});

}  // namespace cascade
