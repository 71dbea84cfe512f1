#pragma once

#include <stop_token>

#include "samples/windows/random.hpp"
#include "trainer/refiner/refiner_data.hpp"

namespace cascade {

/// A network with random weights for crops of so many channels.
Network untrainedRefiner(int channels, size_t classes, bool isWide, Random random);

struct RefinerTraining {
  NetworkEngine& engine;  ///< which has the scenes
  std::span<const TrainingScene> scenes;
  CropVariation variation;
  int steps = 0;
  Random random;
  std::stop_token stop = {};
  std::function<void(double share)> onProgress = [](double) {};

  /// Trains and calibrates the model's refiner, and fills in its held-out figures.
  void train(WholeDetector& model) const;
};

}  // namespace cascade
