#pragma once

#include <functional>

#include "trainer/boosting/tree_grower.hpp"

namespace cascade {

/// How a stage does on its own samples, after one more tree.
struct StageRates {
  int treeCount = 0;
  float hitRate = 0;
  float falseAlarmRate = 0;
};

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
