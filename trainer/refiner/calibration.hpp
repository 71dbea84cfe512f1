#pragma once

#include <span>

#include "features/network/network.hpp"

namespace cascade {

/// What a refiner said of a box in a held-out picture, and what was there.
struct Judgement {
  static constexpr int background = -1;

  std::vector<double> logits;
  int truth = background;
  double weight = 1;
};

/// Makes probabilities of a refiner's scores: all logits are scaled alike, and each class's is shifted.
struct Calibration {
  /// The likeliest, given these judgements. With few, it stays near what is usual.
  Calibration(std::span<const Judgement> judgements, size_t classes);

  /// Folds it into the last layer.
  void applyTo(Network& network) const;
  std::vector<double> of(std::vector<double> logits) const;

  double scale = 1;
  std::vector<double> shifts;
};

/// Changes the last layer, so that this output becomes scale · output + shift.
void rescaleOutput(Network& network, int output, double scale, double shift);

/// The softmax of logits beside a background whose logit is 0.
std::vector<double> probabilitiesOf(std::span<const double> logits);

}  // namespace cascade
