#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// ln(p / (1 − p)), with p kept 1e-5 away from 0 and 1.
double logit(double p);

/// The samples' weights and targets during one stage. Positives come first.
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

  /// The samples that hold `trimRate` of the weight, in order. None if one sample alone holds more.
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

}  // namespace cascade
