#pragma once

#include <map>

#include "features/network/placed_network.hpp"

namespace cascade {

/// Crops, and for each how it is lit and what the network should say.
struct Batch {
  explicit Batch(size_t size) : plans(size), lightings(size), targets(size) {}

  std::vector<CropPlan> plans;
  std::vector<Lighting> lightings;
  std::vector<Target> targets;
};

/// Trains a network. The convolutions' weights follow Muon (Jordan and others, 2024), which evens out the
/// singular values of each step, so that no normalisation between the layers is needed. The biases and the
/// linear layer follow AdamW.
class NetworkLearner {
 public:
  /// Gradients are summed within groups of so many crops, and then over the groups, on every device.
  static constexpr int groupSize = 8;

  /// `engine` must outlive this. `batchSize` is a multiple of `groupSize`.
  NetworkLearner(NetworkEngine& engine, const Network& start, int batchSize);

  /// It may return before a GPU has finished.
  void step(const Batch& batch, const Rates& rates);

  /// The running average of the weights.
  Network averaged() const { return network_.networkOf(averages_); }
  /// Of the last batch's summed loss, in the places of the weights and biases.
  Network gradients() const { return network_.networkOf(gradients_); }

 private:
  using PlacedLayer = PlacedNetwork::PlacedLayer;

  /// What a lane needs for one group at a time.
  struct Scratch {
    PlacedNetwork::Activations activations;
    float* outputs = nullptr;
    std::vector<float*> outputGradients;  ///< of each layer
    float* patchGradients = nullptr;
  };

  Scratch allocateScratch() const;
  void addGroup(Lane& lane, int group, const Scratch& scratch);
  Lane updateOf(size_t layer);
  const float* addOrthogonalisation(Lane& lane, float* matrix, int rows, int columns);
  /// The multiples of `step`, at least `count` of them.
  const int* multiples(int step, int count);

  NetworkEngine& engine_;
  int groups_;
  int classes_;
  PlacedNetwork network_;
  CropPlan* plans_;
  Lighting* lightings_;
  Target* targets_;
  Rates* rates_;
  /// These four have an array for each layer.
  std::vector<float*> transposed_, groupGradients_, gradients_, averages_;
  std::map<std::pair<int, int>, const int*> multiples_;
  std::function<void()> step_;
};

}  // namespace cascade
