#include "trainer/boosting/stump_booster.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <bit>

#include "features/base/interruption.hpp"
#include "features/base/repeatable_math.hpp"
#include "trainer/boosting/stump_fit.hpp"

namespace cascade {
namespace {

/// The stumps so far, and the score that they give each sample.
class Ensemble {
 public:
  explicit Ensemble(const StumpBooster& booster)
      : booster_(booster),
        scores_(booster.samples.sampleCount()),
        losses_{scores_, scores_, booster.positiveCount} {}

  int size() const { return static_cast<int>(stumps_.size()); }
  const std::vector<Stump>& stumps() const { return stumps_; }
  std::span<const float> negativeScores() const { return std::span(scores_).subspan(booster_.positiveCount); }

  /// Adds a stump. Returns false if no feature helps.
  bool grow(double shrinkage) {
    weigh();
    std::optional<Stump> stump = search(someFeatures());
    if (!stump) stump = search({});
    if (!stump) return false;
    for (float& leaf : stump->leaves) leaf *= static_cast<float>(shrinkage);
    add(*stump);
    stump->sides = {};
    stumps_.push_back(std::move(*stump));
    return true;
  }

 private:
  void add(const Stump& stump) {
    const float left = stump.leaves[0];
    const float right = stump.leaves[1];
    const uint8_t* __restrict sides = stump.sides.data();
    float* __restrict scores = scores_.data();
    for (size_t i = 0, count = scores_.size(); i < count; ++i) scores[i] += sides[i] == 0 ? left : right;
  }

  /// Logistic loss, under which a mislabelled sample cannot take all the weight. The classes count equally.
  void weigh() {
    const auto weighClass = [&](size_t first, size_t end, float sign) {
      const float scale = 1 / static_cast<float>(end - first);
      const float* __restrict scores = scores_.data();
      float* __restrict pulls = losses_.pulls.data();
      float* __restrict curvatures = losses_.curvatures.data();
      for (size_t i = first; i < end; ++i) {
        constexpr float widest = 25;
        const float odds = exponential(std::min(std::max(sign * scores[i], -widest), widest));
        const float error = 1 / (1 + odds);
        pulls[i] = scale * error;
        curvatures[i] = scale * error * (error * odds);
      }
    };
    weighClass(0, booster_.positiveCount, 1);
    weighClass(booster_.positiveCount, scores_.size(), -1);
  }

  FeatureRange someFeatures() {
    constexpr size_t granule = FeatureRange::granule;
    const size_t granules = divideUp(booster_.samples.featureCount(), granule);
    const size_t length = std::min(granules, divideUp<size_t>(booster_.options.featuresPerStump, granule));
    // The ranges take turns, so that all features are searched about equally often.
    const size_t first = std::min(turn_++ % divideUp(granules, length) * length, granules - length);
    return {first * granule, (first + length) * granule};
  }

  /// Systematic resampling: draws at even steps along the cumulative weights, so that a heavy sample keeps
  /// its weight and a light one its expected weight.
  ScreenWeights drawRows() {
    const auto draws = static_cast<unsigned>(booster_.options.samplesPerStump);
    const auto unit = static_cast<int32_t>(weightUnit / std::bit_ceil(draws + 1));
    const double toSteps = 0x1p32 * draws / std::accumulate(losses_.pulls.begin(), losses_.pulls.end(), 0.0);
    ScreenWeights weights{std::vector<WeightedSample>(draws + 2), 0, {}};
    size_t count = 0;
    auto position = static_cast<int64_t>(booster_.random.at(++searches_) >> 32);
    const auto drawClass = [&](size_t first, size_t end) {
      int32_t total = 0;
      for (size_t i = first; i < end; ++i) {
        position = (position & UINT32_MAX) + static_cast<int64_t>(losses_.pulls[i] * toSteps);
        const auto weight = static_cast<int32_t>(position >> 32) * unit;
        weights.rows[count] = {static_cast<uint32_t>(i), weight};
        count += weight > 0 ? 1 : 0;
        total += weight;
      }
      return total;
    };
    weights.rule.total.up = drawClass(0, booster_.positiveCount);
    weights.upCount = count;
    weights.rule.total.down = drawClass(booster_.positiveCount, scores_.size());
    weights.rows.resize(count);
    return weights;
  }

  std::optional<Stump> search(FeatureRange features) {
    throwIfStopped(booster_.stop);
    const int32_t place = booster_.screen.survey(drawRows(), features, booster_.stop);
    return fitStump(booster_.samples, booster_.samples.chosen()[place], losses_, booster_.options.smoothing);
  }

  const StumpBooster& booster_;
  std::vector<Stump> stumps_;
  std::vector<float> scores_;
  SampleLosses losses_;
  size_t turn_ = 0;
  uint64_t searches_ = 0;
};

/// Adds the stumps' leaves to the positives' scores, in the order in which OpenCV does.
void addScores(const SampleTables& positives, std::span<const Stump> stumps, std::vector<double>& scores) {
  std::vector<std::vector<uint8_t>> sides(stumps.size());
  tbb::parallel_for(size_t{0}, stumps.size(),
                    [&](size_t i) { sides[i] = sidesOf(positives, stumps[i].split); });
  for (size_t i = 0; i < stumps.size(); ++i) {
    for (size_t sample = 0; sample < scores.size(); ++sample)
      scores[sample] += stumps[i].leaves[sides[i][sample]];
  }
}

float shareAtLeast(const auto& scores, float threshold) {
  const auto passing =
      std::ranges::count_if(scores, [&](double score) { return score >= passMark(threshold); });
  return static_cast<float>(passing) / static_cast<float>(scores.size());
}

/// The highest threshold that this share of the scores reaches.
template <class Score>
float thresholdPassing(double share, std::span<const Score> all) {
  std::vector scores(all.begin(), all.end());
  const auto lost = static_cast<size_t>((1.0 - share) * static_cast<double>(scores.size()));
  const auto lowestKept = scores.begin() + static_cast<ptrdiff_t>(std::min(lost, scores.size() - 1));
  std::ranges::nth_element(scores, lowestKept);
  return static_cast<float>(*lowestKept);
}

/// The threshold that keeps `hitRate`, or a lower one if that would pass less than `passRate`.
float thresholdFor(double hitRate, double passRate, std::span<const double> positives,
                   std::span<const float> negatives) {
  // Many windows tie in a small stage. With this slack, detectors that add in f32 or in fixed point still
  // agree on them.
  constexpr float slack = 1e-3F;
  const float keepingPositives = thresholdPassing(hitRate, positives) - slack;
  return passRate == 0 ? keepingPositives
                       : std::min(keepingPositives, thresholdPassing(passRate, negatives) + slack);
}

}  // namespace

BoostedStage StumpBooster::boost(const StageGoal& goal) const {
  const int leastSize = std::min(goal.leastSize, goal.mostSize);
  // A stage of a few stumps needs large steps, so it gets less shrinkage.
  constexpr double fullSteps = 16;
  const double shrinkage = std::clamp(fullSteps / leastSize, options.shrinkage, 1.0);
  Ensemble ensemble(*this);
  BoostedStage result{.stage = {}, .rates = {}, .end = StageEnd::treeLimit};
  std::vector<double> unseenScores(unseenPositives.sampleCount());
  const auto keep = [&](double hitRate) {
    const float threshold = result.stage.threshold =
        thresholdFor(hitRate, goal.passRate, unseenScores, ensemble.negativeScores());
    result.rates = {ensemble.size(), shareAtLeast(unseenScores, threshold),
                    shareAtLeast(ensemble.negativeScores(), threshold)};
  };
  for (int size = leastSize; ensemble.size() < goal.mostSize; size += divideUp(size, 16)) {
    const int before = ensemble.size();
    size = std::min(size, goal.mostSize);
    while (ensemble.size() < size && ensemble.grow(shrinkage)) {
    }
    addScores(unseenPositives, std::span(ensemble.stumps()).subspan(before), unseenScores);
    keep(goal.hitRate);
    if (result.rates.falseAlarmRate > goal.falseAlarmRate && ensemble.size() == size) continue;
    result.end =
        result.rates.falseAlarmRate > goal.falseAlarmRate ? StageEnd::noSplit : StageEnd::reachedRate;
    break;
  }
  // An object has dozens of windows, and is still found when it loses some of them.
  if (result.end != StageEnd::reachedRate) keep(goal.leastHitRate);
  for (const Stump& stump : ensemble.stumps())
    result.stage.trees.push_back({{{stump.split, {0, -1}}}, {stump.leaves[0], stump.leaves[1]}});
  return result;
}

}  // namespace cascade
