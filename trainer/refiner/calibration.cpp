#include "trainer/refiner/calibration.hpp"

#include <algorithm>
#include <utility>

#include "features/base/repeatable_math.hpp"

namespace cascade {

std::vector<double> probabilitiesOf(std::span<const double> logits) {
  const double most = std::max(0.0, std::ranges::max(logits));
  const auto odds = [&](double logit) { return logit - most < -30 ? 0 : exponential(logit - most); };
  double total = odds(0);
  std::vector<double> probabilities;
  for (const double logit : logits) total += probabilities.emplace_back(odds(logit));
  for (double& probability : probabilities) probability /= total;
  return probabilities;
}

void rescaleOutput(Network& network, int output, double scale, double shift) {
  Layer& last = network.layers.back();
  for (size_t i = output; i < last.weights.size(); i += last.outputs)
    last.weights[i] *= static_cast<float>(scale);
  last.biases[output] = static_cast<float>(scale * last.biases[output] + shift);
}

Calibration::Calibration(std::span<const Judgement> judgements, size_t classes) : shifts(classes) {
  // The prior is normal. Training shows objects far more often than pictures do, hence its shift.
  constexpr double usualScale = 1, scalePrecision = 8, usualShift = -3, shiftPrecision = 0.5;
  std::ranges::fill(shifts, usualShift);
  // Newton's steps for each number alone, shortened so that together they do not overshoot.
  constexpr int iterations = 200;
  const auto stepOf = [](double slope, double curvature) {
    return std::clamp(0.4 * slope / curvature, -0.2, 0.2);
  };
  for (int iteration = 0; iteration < iterations; ++iteration) {
    double scaleSlope = scalePrecision * (scale - usualScale);
    double scaleCurvature = scalePrecision;
    std::vector<double> slopes(classes);
    std::vector<double> curvatures(classes, shiftPrecision);
    for (const auto& [logits, truth, weight] : judgements) {
      const std::vector<double> probabilities = probabilitiesOf(of(logits));
      double mean = 0;
      double square = 0;
      for (size_t i = 0; i < classes; ++i) {
        const double probability = probabilities[i];
        const double error = weight * (probability - (std::cmp_equal(i, truth) ? 1 : 0));
        slopes[i] += error;
        curvatures[i] += weight * probability * (1 - probability);
        scaleSlope += error * logits[i];
        mean += probability * logits[i];
        square += probability * logits[i] * logits[i];
      }
      scaleCurvature += weight * (square - mean * mean);
    }
    // The scale stays positive, so the order of the boxes is kept.
    scale = std::clamp(scale - stepOf(scaleSlope, scaleCurvature), 0.25, 4.0);
    for (size_t i = 0; i < classes; ++i)
      shifts[i] -= stepOf(slopes[i] + shiftPrecision * (shifts[i] - usualShift), curvatures[i]);
  }
}

std::vector<double> Calibration::of(std::vector<double> logits) const {
  for (size_t i = 0; i < logits.size(); ++i) logits[i] = scale * logits[i] + shifts[i];
  return logits;
}

void Calibration::applyTo(Network& network) const {
  for (size_t i = 0; i < shifts.size(); ++i) rescaleOutput(network, static_cast<int>(i), scale, shifts[i]);
}

}  // namespace cascade
