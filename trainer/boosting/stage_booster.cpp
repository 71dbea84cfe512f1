#include "trainer/boosting/stage_booster.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <numeric>

#include "trainer/model/limits.hpp"

namespace cascade {
namespace {

struct Branch {
  std::vector<uint32_t> active;
  std::vector<uint32_t> all;
  int depth = 0;
  int parent = -1;
  int side = 0;
};

std::array<Branch, 2> divide(const SampleTables& tables, const ExactSplit& found,
                             const std::vector<uint32_t>& active, const std::vector<uint32_t>& all) {
  std::array<Branch, 2> sides;
  const auto route = [&](auto activeGoesLeft, auto goesLeft) {
    for (const uint32_t sample : active) sides[activeGoesLeft(sample) ? 0 : 1].active.push_back(sample);
    for (const uint32_t sample : all) sides[goesLeft(sample) ? 0 : 1].all.push_back(sample);
  };
  if (tables.pool().params().type == FeatureType::haar) {
    std::vector<float> values(tables.paddedCount());
    tables.haarValues(found.split.feature, values.data());
    route([&](uint32_t sample) { return values[sample] <= found.lastLeft; },
          [&](uint32_t sample) { return TrainingRules::goesLeft(values[sample], found.split.threshold); });
  } else {
    std::vector<uint8_t> codes(tables.paddedCount());
    tables.codes(found.split.feature, codes.data());
    const auto goesLeft = [&](uint32_t sample) { return found.split.leftCodes.contains(codes[sample]); };
    route(goesLeft, goesLeft);
  }
  return sides;
}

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

std::optional<GrownTree> growTree(const SampleTables& tables, const BoostState& state,
                                  std::vector<uint32_t> active, int maxDepth, const SplitFinder& findSplit) {
  const size_t sampleCount = tables.sampleCount();
  GrownTree grown{{}, std::vector<int>(sampleCount), std::vector<int>(sampleCount, -1)};
  auto& [nodes, leaves] = grown.tree;
  std::deque<Branch> pending{{std::move(active), std::vector<uint32_t>(sampleCount)}};
  std::iota(pending[0].all.begin(), pending[0].all.end(), 0);

  // Breadth first, which is the order in which files number both nodes and leaves.
  for (; !pending.empty(); pending.pop_front()) {
    Branch& branch = pending.front();
    const NodeSamples node(state, std::move(branch.active));
    const bool maySplit = branch.depth < std::min(maxDepth, deepestTree) && node.isWorthSplitting();
    const ExactSplit found = maySplit ? findSplit(node) : ExactSplit();
    if (found.quality > 0) {
      const auto number = static_cast<int>(nodes.size());
      if (branch.parent >= 0) nodes[branch.parent].children[branch.side] = number;
      nodes.push_back({found.split});
      for (int side = 0; Branch& child : divide(tables, found, node.samples, branch.all)) {
        pending.push_back({std::move(child.active), std::move(child.all), branch.depth + 1, number, side++});
      }
      continue;
    }
    if (branch.parent < 0) return std::nullopt;
    const auto leaf = static_cast<int>(leaves.size());
    nodes[branch.parent].children[branch.side] = -leaf;
    leaves.push_back(node.leafValue());
    for (const uint32_t sample : branch.all) grown.leafReached[sample] = leaf;
    for (const uint32_t sample : node.samples) grown.leafFitted[sample] = leaf;
  }
  for (size_t i = 0; i < sampleCount; ++i) {
    if (grown.leafFitted[i] < 0) grown.leafFitted[i] = grown.leafReached[i];
  }
  return grown;
}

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
