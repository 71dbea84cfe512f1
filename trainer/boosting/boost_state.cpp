#include "trainer/boosting/boost_state.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <cfloat>
#include <numeric>

namespace cascade {

double logit(double p) {
  constexpr double margin = 1e-5;
  p = std::clamp(p, margin, 1 - margin);
  return std::log(p / (1 - p));
}

BoostState::BoostState(BoostType type, size_t positiveCount, size_t sampleCount)
    : type_(type),
      positiveCount_(positiveCount),
      weights_(sampleCount, 1 / static_cast<double>(sampleCount)),
      targets_(sampleCount),
      logitSums_(sampleCount) {
  for (size_t i = 0; i < sampleCount; ++i)
    targets_[i] = static_cast<float>(label(i) * (type == BoostType::logit ? 2 : 1));
}

double BoostState::update(std::span<const double> outputs) {
  double factor = 1;
  if (type_ == BoostType::discrete) {
    factor = updateDiscrete(outputs);
  } else if (type_ == BoostType::logit) {
    updateLogit(outputs);
  } else {
    for (size_t i = 0; i < weights_.size(); ++i) weights_[i] *= std::exp(-label(i) * outputs[i]);
  }
  if (const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0); total > FLT_EPSILON) {
    const double scale = 1 / total;
    for (double& weight : weights_) weight *= scale;
  }
  return factor;
}

double BoostState::updateDiscrete(std::span<const double> outputs) {
  double total = 0;
  double wrong = 0;
  for (size_t i = 0; i < weights_.size(); ++i) {
    total += weights_[i];
    if (outputs[i] != label(i)) wrong += weights_[i];
  }
  const double confidence = -logit(wrong / total);
  const double penalty = std::exp(confidence);
  for (size_t i = 0; i < weights_.size(); ++i) {
    if (outputs[i] != label(i)) weights_[i] *= penalty;
  }
  return confidence;
}

void BoostState::updateLogit(std::span<const double> outputs) {
  constexpr double largestTarget = 10;
  for (size_t i = 0; i < weights_.size(); ++i) {
    logitSums_[i] += outputs[i] / 2;
    const double p = 1 / (1 + std::exp(-2 * logitSums_[i]));
    weights_[i] = std::max<double>(p * (1 - p), FLT_EPSILON);
    targets_[i] = static_cast<float>(label(i) * std::min(1 / (isPositive(i) ? p : 1 - p), largestTarget));
  }
}

std::vector<uint32_t> BoostState::activeSamples(double trimRate) const {
  double cut = 0;
  if (trimRate > 0 && trimRate < 1) {
    std::vector<double> sorted = weights_;
    thread_local const hwy::Sorter sort;
    sort(sorted.data(), sorted.size(), hwy::SortAscending());
    auto lightestKept = sorted.begin();
    for (double toDrop = 1 - trimRate; toDrop > 0 && lightestKept != sorted.end();) toDrop -= *lightestKept++;
    cut = lightestKept == sorted.end() ? DBL_MAX : *lightestKept;
  }
  std::vector<uint32_t> active;
  active.reserve(weights_.size());
  for (uint32_t i = 0; i < weights_.size(); ++i) {
    if (weights_[i] >= cut) active.push_back(i);
  }
  return active;
}

NodeSamples::NodeSamples(const BoostState& boostState, std::vector<uint32_t> members)
    : state(boostState), samples(std::move(members)) {
  for (const uint32_t sample : samples) {
    const double w = state.weights()[sample];
    const double target = state.targets()[sample];
    classWeights[state.isPositive(sample) ? 1 : 0] += w;
    weight += w;
    targets += target * w;
    squaredTargets += target * target * w;
  }
}

double NodeSamples::leafValue() const {
  const auto [negative, positive] = classWeights;
  if (state.type() == BoostType::discrete) return positive > negative ? 1 : -1;
  if (weight == 0) return 0;
  if (state.type() == BoostType::real) return logit(positive / (negative + positive)) / 2;
  return targets * (1 / weight);
}

bool NodeSamples::isWorthSplitting() const {
  constexpr size_t largestLeafBySize = 10;
  if (samples.size() <= largestLeafBySize || weight == 0) return false;
  if (state.classifies()) return state.isPositive(samples.front()) != state.isPositive(samples.back());

  // In a pure node the error is rounding noise. Where that falls below 0, opencv_traincascade takes its root,
  // gets NaN and goes on to split. To agree with it, this is computed in the same order and compared alike.
  const auto count = static_cast<double>(samples.size());
  const double inverse = 1 / weight;
  const double error = (squaredTargets - targets * inverse * targets) * (count * inverse * count * inverse);
  return !(std::sqrt(error) / count < 0.01F);
}

}  // namespace cascade
