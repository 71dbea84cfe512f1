#include "trainer/boosting/stage_booster.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace cascade {
namespace {

float share(size_t part, size_t whole) { return static_cast<float>(part) / static_cast<float>(whole); }

/// Sets the highest threshold that keeps `minHitRate` of the positives, and measures the stage with it.
StageRates setThreshold(Stage& stage, std::span<const double> scores, size_t positiveCount,
                        float minHitRate) {
  const auto positiveScores = scores.first(positiveCount);
  std::vector<float> positives(positiveScores.begin(), positiveScores.end());
  // In f32, as in opencv_traincascade: 0.995 of 1,000 gives up 4 positives and not 5.
  const auto lostCount = static_cast<size_t>((1 - minHitRate) * static_cast<float>(positiveCount));
  const auto lowestKept = positives.begin() + static_cast<ptrdiff_t>(std::min(lostCount, positiveCount - 1));
  std::ranges::nth_element(positives, lowestKept);
  stage.threshold = *lowestKept;

  const size_t lost = std::count_if(positives.begin(), lowestKept, [&](float score) {
    return std::abs(score - stage.threshold) >= FLT_EPSILON;
  });
  const auto negatives = scores.subspan(positiveCount);
  const size_t passing =
      std::ranges::count_if(negatives, [&](double score) { return score >= passMark(stage.threshold); });
  return {static_cast<int>(stage.trees.size()), share(positiveCount - lost, positiveCount),
          share(passing, negatives.size())};
}

}  // namespace

BoostedStage boostStage(const SampleTables& tables, size_t positiveCount, const BoostParams& params,
                        const SplitFinder& findSplit, const std::function<void(const StageRates&)>& onTree) {
  const size_t sampleCount = tables.sampleCount();
  BoostState state(params.type, positiveCount, sampleCount);
  std::vector<double> scores(sampleCount);
  std::vector<double> outputs(sampleCount);
  BoostedStage result;
  const auto finish = [&](StageEnd end) {
    result.end = end;
    return result;
  };
  for (std::vector<uint32_t> active = state.activeSamples(1);;) {
    std::optional<GrownTree> grown = growTree(tables, state, std::move(active), params.maxDepth, findSplit);
    if (!grown) return finish(StageEnd::noSplit);
    std::vector<double>& leaves = grown->tree.leaves;
    for (size_t i = 0; i < sampleCount; ++i) outputs[i] = leaves[grown->leafFitted[i]];
    const double factor = state.update(outputs);
    for (double& leaf : leaves) leaf *= factor;
    for (size_t i = 0; i < sampleCount; ++i) scores[i] += leaves[grown->leafReached[i]];
    result.stage.trees.push_back(std::move(grown->tree));

    active = state.activeSamples(params.weightTrimRate);
    if (active.empty()) return finish(StageEnd::noActiveSamples);
    result.rates = setThreshold(result.stage, scores, positiveCount, params.minHitRate);
    if (onTree) onTree(result.rates);
    if (result.rates.falseAlarmRate <= params.maxFalseAlarmRate) return finish(StageEnd::reachedRate);
    if (result.rates.treeCount >= params.maxWeakCount) return finish(StageEnd::treeLimit);
  }
}

}  // namespace cascade
