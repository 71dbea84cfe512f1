#pragma once

#include <vector>

namespace cascade {

/// A hidden layer's outputs come in multiples of this, so that they fill vectors.
inline constexpr int channelGranule = 16;
/// And a crop's side in multiples of this.
inline constexpr int sideGranule = 8;

/// A square convolution without padding. One whose kernel covers its whole input is a linear layer.
struct Layer {
  int kernel = 1;
  int stride = 1;
  int inputs = 0;  ///< channels
  int outputs = 0;
  std::vector<float> weights = {};  ///< by kernel row, kernel column, input and output
  std::vector<float> biases = {};

  int fanIn() const { return kernel * kernel * inputs; }
  int sideAfter(int side) const { return (side - kernel) / stride + 1; }
  bool operator==(const Layer&) const = default;
};

/// Convolutions with a ReLU between each two, which turn a square crop, grey or BGR, into one row of numbers.
/// The last layer is linear.
struct Network {
  int side = 0;  ///< of a crop, in pixels
  std::vector<Layer> layers = {};

  int channels() const { return layers.front().inputs; }
  int outputs() const { return layers.back().outputs; }
  bool operator==(const Network&) const = default;
};

}  // namespace cascade
