#include "trainer/boosting/split_search.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <numeric>

namespace cascade {
namespace {

// Split quality by squared error, Gini index or misclassification, updated as weight moves to the left.

struct SideWeights {
  double left = 0;
  double right = 0;

  void moveLeft(double weight) {
    left += weight;
    right -= weight;
  }
  /// leftSquares / left + rightSquares / right
  double combine(double leftSquares, double rightSquares) const {
    return left > 0 && right > 0 ? (leftSquares * right + rightSquares * left) / (left * right) : 0;
  }
};

struct SquaredErrorCriterion {
  SideWeights weights;
  SideWeights targets;

  void moveLeft(double weight, double weightedTarget) {
    weights.moveLeft(weight);
    targets.moveLeft(weightedTarget);
  }
  double quality() const {
    return weights.combine(targets.left * targets.left, targets.right * targets.right);
  }
};

struct ClassCriterion {
  ClassCriterion(BoostType type, double negative, double positive)
      : countsErrors(type == BoostType::discrete),
        weights{0, negative + positive},
        classes{{0, negative}, {0, positive}},
        rightSquares(negative * negative + positive * positive) {}

  void moveLeft(bool positive, double weight) {
    SideWeights& moved = classes[positive ? 1 : 0];
    leftSquares += 2 * moved.left * weight + weight * weight;
    rightSquares -= 2 * moved.right * weight - weight * weight;
    moved.moveLeft(weight);
    weights.moveLeft(weight);
  }
  double quality() const {
    if (countsErrors) return std::max(classes[0].left + classes[1].right, classes[1].left + classes[0].right);
    // When almost nothing is left on the right, its sum of squares is rounding noise.
    return weights.combine(leftSquares, std::min(rightSquares, 2 * weights.right * weights.right));
  }

  bool countsErrors;
  SideWeights weights;
  SideWeights classes[2];
  double leftSquares = 0;
  double rightSquares;
};

/// The first of the best places to cut.
struct BestCut {
  double quality = 0;
  size_t last = 0;  ///< the last item on the left

  void offer(double candidate, size_t at) {
    if (candidate > quality) *this = {candidate, at};
  }
};

/// Maps a float to an integer that sorts in the same order.
uint32_t orderedBits(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return bits ^ (static_cast<uint32_t>(std::bit_cast<int32_t>(value) >> 31) | 1U << 31);
}

ExactSplit orderedSplit(const float* values, const NodeSamples& node) {
  thread_local std::vector<uint64_t> keys;
  thread_local const hwy::Sorter sort;
  const size_t count = node.samples.size();
  keys.resize(count);
  uint64_t* const order = keys.data();
  for (size_t i = 0; i < count; ++i)
    order[i] = uint64_t{orderedBits(values[node.samples[i]])} << 32 | node.samples[i];
  sort(order, count, hwy::SortAscending());
  const auto valueAt = [&](size_t i) { return values[static_cast<uint32_t>(order[i])]; };

  BestCut best;
  const auto walk = [&](auto sweep, auto moveLeft) {
    for (size_t i = 0; i + 1 < count; ++i) {
      const auto sample = static_cast<uint32_t>(order[i]);
      moveLeft(sweep, sample, node.state.weights()[sample]);
      if (valueAt(i) + 2 * FLT_EPSILON < valueAt(i + 1)) best.offer(sweep.quality(), i);
    }
  };
  if (node.state.classifies()) {
    walk(ClassCriterion(node.state.type(), node.classWeights[0], node.classWeights[1]),
         [&](auto& sweep, uint32_t sample, double weight) {
           sweep.moveLeft(node.state.isPositive(sample), weight);
         });
  } else {
    walk(SquaredErrorCriterion{{0, node.weight}, {0, node.leafValue() * node.weight}},
         [&](auto& sweep, uint32_t sample, double weight) {
           sweep.moveLeft(weight, node.state.targets()[sample] * weight);
         });
  }
  return {{0, (valueAt(best.last) + valueAt(best.last + 1)) * 0.5F, {}},
          static_cast<float>(best.quality),
          valueAt(best.last)};
}

using PerCode = std::array<double, lbpCodeCount>;

/// Tries each prefix of the codes, ordered by `keys`, as the left set. Where keys tie, the result is the one
/// that libstdc++'s std::sort leaves, as in opencv_traincascade; a stable sort would give another model.
template <class Sweep, class MoveLeft>
ExactSplit bestPrefix(const PerCode& keys, const PerCode& weights, double lightestSide, Sweep sweep,
                      MoveLeft moveLeft) {
  std::array<int, lbpCodeCount> order;
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  BestCut best;
  for (size_t i = 0; i + 1 < order.size(); ++i) {
    if (weights[order[i]] <= FLT_EPSILON) continue;
    moveLeft(sweep, order[i]);
    if (sweep.weights.left > lightestSide && sweep.weights.right > lightestSide)
      best.offer(sweep.quality(), i);
  }
  ExactSplit found{{}, static_cast<float>(best.quality)};
  for (size_t i = 0; i <= best.last; ++i) found.split.leftCodes.insert(order[i]);
  return found;
}

double sumOf(const PerCode& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

ExactSplit subsetByMeanTarget(const uint8_t* codes, const NodeSamples& node) {
  PerCode weights{};
  PerCode targets{};
  for (const uint32_t sample : node.samples) {
    const double weight = node.state.weights()[sample];
    weights[codes[sample]] += weight;
    targets[codes[sample]] += node.state.targets()[sample] * weight;
  }
  PerCode meanTargets;
  for (int code = 0; code < lbpCodeCount; ++code)
    meanTargets[code] = weights[code] > DBL_EPSILON ? targets[code] / weights[code] : 0;
  return bestPrefix(
      meanTargets, weights, FLT_EPSILON, SquaredErrorCriterion{{0, sumOf(weights)}, {0, sumOf(targets)}},
      [&](auto& sweep, int code) { sweep.moveLeft(weights[code], meanTargets[code] * weights[code]); });
}

/// opencv_traincascade sorts codes by positive weight, not by its share, and so often misses the best subset.
ExactSplit subsetByPositiveWeight(const uint8_t* codes, const NodeSamples& node) {
  PerCode negative{};
  PerCode positive{};
  for (const uint32_t sample : node.samples) {
    (node.state.isPositive(sample) ? positive : negative)[codes[sample]] += node.state.weights()[sample];
  }
  PerCode weights;
  std::ranges::transform(negative, positive, weights.begin(), std::plus());
  const BoostType type = node.state.type();
  return bestPrefix(positive, weights, type == BoostType::discrete ? -DBL_MAX : FLT_EPSILON,
                    ClassCriterion(type, sumOf(negative), sumOf(positive)), [&](auto& sweep, int code) {
                      sweep.moveLeft(false, negative[code]);
                      sweep.moveLeft(true, positive[code]);
                    });
}

}  // namespace

ExactSplit exactSplit(const SampleTables& tables, const NodeSamples& node, int32_t feature) {
  ExactSplit found;
  if (tables.pool().params().type == FeatureType::haar) {
    thread_local std::vector<float> values;
    values.resize(tables.paddedCount());
    tables.haarValues(feature, values.data());
    found = orderedSplit(values.data(), node);
  } else {
    thread_local std::vector<uint8_t> codes;
    codes.resize(tables.paddedCount());
    tables.codes(feature, codes.data());
    found = node.state.classifies() ? subsetByPositiveWeight(codes.data(), node)
                                    : subsetByMeanTarget(codes.data(), node);
  }
  found.split.feature = feature;
  found.quality = std::min(found.quality, static_cast<float>(node.perfectQuality()));
  return found;
}

}  // namespace cascade
