#pragma once

#include <span>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// ln(p / (1 − p)), with p kept 1e-5 away from 0 and 1.
double logit(double p);

/// The boosting weights and targets of the samples during one stage. Positives come first.
class BoostState {
 public:
  BoostState(BoostType type, size_t positiveCount, size_t sampleCount);

  BoostType type() const { return type_; }
  /// DAB and RAB grow trees that classify; LB and GAB grow trees that fit `targets`.
  bool classifies() const { return type_ == BoostType::discrete || type_ == BoostType::real; }
  bool isPositive(size_t sample) const { return sample < positiveCount_; }
  const std::vector<double>& weights() const { return weights_; }
  const std::vector<float>& targets() const { return targets_; }

  /// Reweights the samples, given a new tree's output for each. Returns the factor for that tree's leaves.
  double update(std::span<const double> outputs);

  /// Weight trimming: lists the samples that hold `trimRate` of the weight. None if one alone holds more.
  std::vector<uint32_t> activeSamples(double trimRate) const;

 private:
  double label(size_t sample) const { return isPositive(sample) ? 1 : -1; }
  double updateDiscrete(std::span<const double> outputs);
  void updateLogit(std::span<const double> outputs);

  BoostType type_;
  size_t positiveCount_;
  std::vector<double> weights_;
  std::vector<float> targets_;
  std::vector<double> logitSums_;
};

/// The samples that reach one node of a tree and were not trimmed for low weight, with their totals.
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
