#include "features/network/placed_network.hpp"

#include <algorithm>

namespace cascade {
namespace {

/// Where the pixels of `count` squares of `side` start, taking so many along each axis, `step` apart.
std::vector<int> gridOffsets(int count, int side, int channels, int taken, int step) {
  std::vector<int> offsets;
  for (int square = 0; square < count; ++square) {
    for (int y = 0; y < taken; ++y) {
      for (int x = 0; x < taken; ++x)
        offsets.push_back(((square * side + y * step) * side + x * step) * channels);
    }
  }
  return offsets;
}

}  // namespace

PlacedNetwork::PlacedNetwork(NetworkEngine& engine, const Network& network, int groupSize)
    : engine_(engine), groupSize_(groupSize), outputs_(network.outputs()) {
  int side = network.side;
  for (const Layer& layer : network.layers) {
    const int after = layer.sideAfter(side);
    PlacedLayer placed{{layer.kernel, layer.stride, layer.inputs, roundUp(layer.outputs, channelGranule)},
                       side,
                       groupSize * after * after};
    std::vector<int> taps;
    for (const int pixel : gridOffsets(1, side, layer.inputs, layer.kernel, 1)) {
      for (int channel = 0; channel < layer.inputs; ++channel) taps.push_back(pixel + channel);
    }
    placed.weights = allocateOn<float>(engine, placed.parameterCount());
    placed.patchOffsets = copiedTo(engine, gridOffsets(groupSize, side, layer.inputs, after, layer.stride));
    placed.tapOffsets = copiedTo(engine, taps);
    layers_.push_back(placed);
    side = after;
  }
  load(network);
}

void PlacedNetwork::load(const Network& network) {
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = network.layers[i];
    std::vector<float> padded(layers_[i].parameterCount());
    for (ptrdiff_t row = 0; row < layer.fanIn(); ++row)
      std::copy_n(&layer.weights[row * layer.outputs], layer.outputs,
                  &padded[row * layers_[i].shape.outputs]);
    std::ranges::copy(layer.biases, &padded[layers_[i].weightCount()]);
    engine_.upload(layers_[i].weights, padded.data(), padded.size() * sizeof(float));
  }
}

Network PlacedNetwork::networkOf(std::span<float* const> parameters) const {
  Network network{layers_.front().side};
  for (size_t i = 0; i < layers_.size(); ++i) {
    std::vector<float> padded(layers_[i].parameterCount());
    engine_.download(padded.data(), parameters[i], padded.size() * sizeof(float));
    Layer& layer = network.layers.emplace_back(layers_[i].shape);
    if (i + 1 == layers_.size()) layer.outputs = outputs_;
    for (ptrdiff_t row = 0; row <= layer.fanIn(); ++row) {
      std::copy_n(&padded[row * layers_[i].shape.outputs], layer.outputs,
                  std::back_inserter(row < layer.fanIn() ? layer.weights : layer.biases));
    }
  }
  return network;
}

PlacedNetwork::Activations PlacedNetwork::allocateActivations() const {
  const auto crops = static_cast<size_t>(groupSize_);
  Activations activations{allocateOn<float>(engine_, 2 * crops * Standardise::momentColumns), {}};
  for (const PlacedLayer& layer : layers_)
    activations.inputs.push_back(
        allocateOn<float>(engine_, crops * layer.side * layer.side * layer.shape.inputs));
  return activations;
}

void PlacedNetwork::addForwardPass(Lane& lane, const CropPlan* plans, const Lighting* lightings,
                                   const Activations& activations, float* outputs) const {
  const int side = layers_.front().side;
  const int channels = layers_.front().shape.inputs;
  const int values = side * side * channels;
  constexpr int columns = Standardise::momentColumns;
  float* crops = activations.inputs.front();
  lane.push_back({CutCrops{groupSize_ * side, side, channels, plans, crops}});
  if (lightings != nullptr) lane.push_back({Relight{groupSize_ * side, side, channels, lightings, crops}});
  lane.push_back({ColumnMoments{groupSize_, columns, values / columns, crops, activations.moments}});
  lane.push_back({Standardise{groupSize_, values, activations.moments, crops}});
  for (size_t i = 0; i < layers_.size(); ++i) {
    const PlacedLayer& layer = layers_[i];
    const bool isLast = i + 1 == layers_.size();
    lane.push_back({Product{.rows = layer.pixels,
                            .columns = layer.shape.outputs,
                            .depth = layer.shape.fanIn(),
                            .left = activations.inputs[i],
                            .rowOffsets = layer.patchOffsets,
                            .depthOffsets = layer.tapOffsets,
                            .right = layer.weights,
                            .out = isLast ? outputs : activations.inputs[i + 1],
                            .added = layer.weights + layer.weightCount(),
                            .least = isLast ? -INFINITY : 0}});
  }
}

}  // namespace cascade
