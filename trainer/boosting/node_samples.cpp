#include "trainer/boosting/node_samples.hpp"

#include <cmath>

namespace cascade {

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
