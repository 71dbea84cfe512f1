#include "trainer/training/folder/three_band_weight.hpp"

#include <algorithm>

#include "features/cascade/sample_tables.hpp"
#include "trainer/model/window_judge.hpp"

namespace cascade {
namespace {

bool isThreeBand(const FeaturePool& pool, const Split& split) {
  const Pattern pattern = pool.shape(split.feature).pattern;
  return pattern == Pattern::threeAcross || pattern == Pattern::threeDown;
}

std::vector<Split> threeBandSplits(const FeaturePool& pool, std::span<const Stage> stages) {
  std::vector<Split> splits;
  for (const Stage& stage : stages) {
    for (const Tree& tree : stage.trees) {
      for (const TreeNode& node : tree.nodes) {
        if (isThreeBand(pool, node.split)) splits.push_back(node.split);
      }
    }
  }
  return splits;
}

constexpr size_t mostPositivesTried = 20'000;

FeaturePool poolWithWeight(const Cascade& cascade, int weight) {
  FeatureParams params = cascade.params.features;
  params.threeBandWeight = weight;
  return FeaturePool(params);
}

/// How many three-band thresholds lie among the positives' values under this weight.
int countThatDivide(const Cascade& cascade, int weight, const WindowSet& positives) {
  const FeaturePool pool = poolWithWeight(cascade, weight);
  const size_t count = std::min(positives.size(), mostPositivesTried / 10);
  SampleTables tables(pool);
  tables.load(positives.pixels().first(count * positives.window().area()));
  std::vector<float> values(tables.paddedCount());
  int dividing = 0;
  for (const Split& split : threeBandSplits(pool, cascade.stages)) {
    tables.haarValues(split.feature, values.data());
    const size_t left = std::ranges::count_if(std::span(values).first(count),
                                              [&](float value) { return value <= split.threshold; });
    if (50 * std::min(left, count - left) > count) ++dividing;
  }
  return dividing;
}

/// Of the stages with three-band features, the share that fit the positives under this weight.
double shareThatFits(const Cascade& cascade, int weight, const WindowSet& positives) {
  const FeaturePool pool = poolWithWeight(cascade, weight);
  WindowSet alive(positives.window());
  for (size_t i = 0; i < std::min(positives.size(), mostPositivesTried); ++i) alive.append(positives[i]);
  double telling = 0;
  double fitting = 0;
  for (const Stage& stage : cascade.stages) {
    const FlatCascade asItIs(pool, {stage});
    const FlatCascade raised(pool, {{stage.trees, stage.threshold + 2e-5F}});
    WindowSet survivors = WindowJudge(asItIs, JudgeAs::trainer).accepted(alive);
    if (!threeBandSplits(pool, {&stage, 1}).empty()) {
      ++telling;
      const double hitRate =
          static_cast<double>(survivors.size()) / static_cast<double>(std::max<size_t>(1, alive.size()));
      const bool oneIsOnThreshold =
          WindowJudge(raised, JudgeAs::trainer).accepted(survivors).size() < survivors.size();
      if (hitRate >= cascade.params.boosting.minHitRate - 0.05 && oneIsOnThreshold) ++fitting;
    }
    alive = std::move(survivors);
  }
  return fitting / telling;
}

}  // namespace

bool usesThreeBands(const Cascade& cascade) {
  return !threeBandSplits(FeaturePool(cascade.params.features), cascade.stages).empty();
}

std::optional<int> weightInModel(const Cascade& cascade, const FinishedModel& model) {
  const FeaturePool pool(cascade.params.features);
  for (size_t s = 0; s < std::min(cascade.stages.size(), model.stages.size()); ++s) {
    const std::vector<Tree>& ours = cascade.stages[s].trees;
    const std::vector<Tree>& theirs = model.stages[s].trees;
    if (cascade.stages[s].threshold != model.stages[s].threshold || ours.size() != theirs.size())
      return std::nullopt;
    for (size_t t = 0; t < ours.size(); ++t) {
      for (size_t n = 0; n < std::min(ours[t].nodes.size(), theirs[t].nodes.size()); ++n) {
        const Split& split = theirs[t].nodes[n].split;
        if (!isThreeBand(pool, ours[t].nodes[n].split) || split.threshold != ours[t].nodes[n].split.threshold)
          continue;
        const float weight = model.features[split.feature].haar.weights[1];
        if (weight == 2 || weight == 3) return static_cast<int>(weight);
      }
    }
  }
  return std::nullopt;
}

std::optional<int> weightFromPositives(const Cascade& cascade, const WindowSet& positives) {
  const double two = shareThatFits(cascade, 2, positives);
  const double three = shareThatFits(cascade, 3, positives);
  if (std::max(two, three) < 0.9) return std::nullopt;
  if (two != three) return two > three ? 2 : 3;
  const int dividingAtTwo = countThatDivide(cascade, 2, positives);
  const int dividingAtThree = countThatDivide(cascade, 3, positives);
  if (dividingAtTwo > 2 * dividingAtThree) return 2;
  if (dividingAtThree > 2 * dividingAtTwo) return 3;
  return std::nullopt;
}

std::optional<int> weightFromThresholds(const Cascade& cascade) {
  const std::vector<Split> splits = threeBandSplits(FeaturePool(cascade.params.features), cascade.stages);
  const auto count = std::ssize(splits);
  const auto above = std::ranges::count_if(splits, [](const Split& split) { return split.threshold > 0; });
  if (count >= 12 && above == 0) return 2;
  if (count >= 20 && 3 * above >= count) return 3;
  return std::nullopt;
}

}  // namespace cascade
