#pragma once

#include "features/network/task_plan.hpp"

namespace cascade {

/// A network's weights in an engine's memory, and the tasks that take a group of crops through them.
class PlacedNetwork {
 public:
  struct PlacedLayer {
    Layer shape;                        ///< without weights, and with its outputs padded to `channelGranule`
    int side = 0;                       ///< of its input
    int pixels = 0;                     ///< of its output, in a whole group
    float* weights = nullptr;           ///< with the biases as one more row
    const int* patchOffsets = nullptr;  ///< in the input, for each of those pixels
    const int* tapOffsets = nullptr;    ///< in a patch, for each row of weights

    int weightCount() const { return shape.fanIn() * shape.outputs; }
    int parameterCount() const { return weightCount() + shape.outputs; }
  };

  /// A group's values on their way. The lanes of a plan each need their own.
  struct Activations {
    float* moments = nullptr;
    std::vector<float*> inputs;  ///< of each layer
  };

  /// `engine` must outlive this.
  PlacedNetwork(NetworkEngine& engine, const Network& network, int groupSize);

  /// `network` must have the shape of the first.
  void load(const Network& network);
  /// The network whose layers' parameters are in those arrays, laid out as `PlacedLayer::weights`.
  Network networkOf(std::span<float* const> parameters) const;

  const std::vector<PlacedLayer>& layers() const { return layers_; }
  /// How many numbers lie between two crops' outputs.
  int outputPitch() const { return layers_.back().shape.outputs; }
  Activations allocateActivations() const;

  /// Appends the steps from a group's plans to its outputs. `lightings` may be null.
  void addForwardPass(Lane& lane, const CropPlan* plans, const Lighting* lightings,
                      const Activations& activations, float* outputs) const;

 private:
  NetworkEngine& engine_;
  int groupSize_;
  int outputs_;
  std::vector<PlacedLayer> layers_;
};

}  // namespace cascade
