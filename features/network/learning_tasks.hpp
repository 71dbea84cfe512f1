#pragma once

// The loss, its gradients, and the optimisers. matrix_tasks.hpp says what a task is.

#include "features/base/repeatable_math.hpp"
#include "features/network/matrix_tasks.hpp"

namespace cascade {

/// A network's outputs are a logit for each class, and then so many for a box.
inline constexpr int boxOutputs = 4;

/// What a network should say of a crop.
struct Target {
  int label = 0;
  float presence = 0;  ///< the probability of that class; the rest is the background's
  float classWeight = 1;
  float boxWeight = 0;
  float box[boxOutputs] = {};
};

/// The gradient of a softmax's cross-entropy, in which the background's logit is 0, and of the box's smooth
/// L1 loss. A row is a crop.
struct LossGradient {
  static constexpr int granule = 1;
  static constexpr int columns = 1;
  /// The smooth L1 loss is quadratic up to this error.
  static constexpr float smoothness = 0.25F;
  int rows = 0;
  int classes = 1;
  int pitch = 0;
  const Target* targets = nullptr;
  const float* outputs = nullptr;
  float* gradients = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int /*column*/) const {
    const Target& target = targets[row];
    const float* output = outputs + static_cast<ptrdiff_t>(row) * pitch;
    float* gradient = gradients + static_cast<ptrdiff_t>(row) * pitch;
    float most = 0;
    for (int i = 0; i < classes; ++i) most = output[i] > most ? output[i] : most;
    constexpr float widest = 20;
    float total = exponential(within(-most, -widest, 0));
    for (int i = 0; i < classes; ++i)
      total += gradient[i] = exponential(within(output[i] - most, -widest, 0));
    for (int i = 0; i < classes; ++i)
      gradient[i] = target.classWeight * (gradient[i] / total - (i == target.label ? target.presence : 0));
    for (int i = 0; i < boxOutputs; ++i)
      gradient[classes + i] =
          target.boxWeight * within((output[classes + i] - target.box[i]) / smoothness, -1, 1);
  }
};

/// Sums the gradients of a convolution's overlapping patches into those of its input, and takes them through
/// the ReLU before it. A row is an input pixel, and a column a channel.
struct FoldPatches {
  static constexpr int granule = channelGranule;
  int rows = 0;
  int columns = 0;
  int side = 0;  ///< of the input
  int outputSide = 0;
  int kernel = 1;
  int stride = 1;
  const float* patches = nullptr;
  const float* input = nullptr;
  float* gradients = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    const int crop = row / (side * side);
    const int y = row / side % side;
    const int x = row % side;
    const int lastY = y / stride < outputSide ? y / stride : outputSide - 1;
    const int lastX = x / stride < outputSide ? x / stride : outputSide - 1;
    float sums[width] = {};
    for (int outY = lastY; outY >= 0 && y - outY * stride < kernel; --outY) {
      for (int outX = lastX; outX >= 0 && x - outX * stride < kernel; --outX) {
        const int patch = (crop * outputSide + outY) * outputSide + outX;
        const int tap = (patch * kernel + y - outY * stride) * kernel + x - outX * stride;
        const float* terms = patches + static_cast<ptrdiff_t>(tap) * columns + column;
        for (int i = 0; i < width; ++i) sums[i] += terms[i];
      }
    }
    const int first = row * columns + column;
    for (int i = 0; i < width; ++i) sums[i] = input[first + i] > 0 ? sums[i] : 0;
    for (int i = 0; i < width; ++i) gradients[first + i] = sums[i];
  }
};

/// Adds up the gradients of a batch's groups, in their order. It has one row.
struct SumGroups {
  static constexpr int granule = channelGranule;
  static constexpr int rows = 1;
  int columns = 0;
  int groups = 0;
  const float* parts = nullptr;
  float* sums = nullptr;

  template <int width>
  HOST_DEVICE void run(int /*row*/, int column) const {
    float total[width] = {};
    for (int group = 0; group < groups; ++group) {
      for (int i = 0; i < width; ++i) total[i] += parts[static_cast<ptrdiff_t>(group) * columns + column + i];
    }
    for (int i = 0; i < width; ++i) sums[column + i] = total[i];
  }
};

/// What changes from one step of training to the next.
struct Rates {
  float muon = 0;
  float adam = 0;
  float decay = 0;      ///< the share that each weight loses
  float averaging = 1;  ///< the new weights' share of their running average
};

/// A decaying sum would otherwise end among the subnormal numbers, which some processors are slow with.
HOST_DEVICE float flushed(float value) { return std::fabs(value) < 1e-25F ? 0 : value; }

/// Nesterov's momentum: it turns gradients into the direction of a step. It has one row.
struct Momentum {
  static constexpr int granule = channelGranule;
  static constexpr int rows = 1;
  int columns = 0;
  const float* gradients = nullptr;
  float* velocities = nullptr;
  float* directions = nullptr;

  template <int width>
  HOST_DEVICE void run(int /*row*/, int column) const {
    constexpr float kept = 0.9F;
    for (int i = column; i < column + width; ++i) {
      velocities[i] = flushed(kept * velocities[i] + gradients[i]);
      directions[i] = gradients[i] + kept * velocities[i];
    }
  }
};

/// Gives a matrix's columns one length, in place, so that no singular value exceeds 1.
struct EvenColumns {
  static constexpr int granule = channelGranule;
  int rows = 0;
  int columns = 0;
  const float* moments = nullptr;
  float* matrix = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    for (int i = column; i < column + width; ++i)
      matrix[row * columns + i] /= std::sqrt(static_cast<float>(columns) * moments[columns + i] + 1e-12F);
  }
};

/// Takes a step against `directions` at Muon's rate, and keeps the running average. It has one row.
struct Descend {
  static constexpr int granule = channelGranule;
  static constexpr int rows = 1;
  int columns = 0;
  const Rates* rates = nullptr;
  const float* directions = nullptr;
  float* weights = nullptr;
  float* averages = nullptr;

  template <int width>
  HOST_DEVICE void run(int /*row*/, int column) const {
    const Rates now = *rates;
    for (int i = column; i < column + width; ++i) {
      weights[i] = flushed(weights[i] - now.decay * weights[i] - now.muon * directions[i]);
      averages[i] = flushed(averages[i] + now.averaging * (weights[i] - averages[i]));
    }
  }
};

/// The same with AdamW. It does not correct its moments' start at 0, which a warm-up makes harmless.
struct AdamStep {
  static constexpr int granule = channelGranule;
  static constexpr int rows = 1;
  int columns = 0;
  const Rates* rates = nullptr;
  const float* gradients = nullptr;
  float* means = nullptr;
  float* squares = nullptr;
  float* weights = nullptr;
  float* averages = nullptr;

  template <int width>
  HOST_DEVICE void run(int /*row*/, int column) const {
    const Rates now = *rates;
    for (int i = column; i < column + width; ++i) {
      means[i] = flushed(0.9F * means[i] + 0.1F * gradients[i]);
      squares[i] = flushed(0.99F * squares[i] + 0.01F * gradients[i] * gradients[i]);
      const float direction = means[i] / (std::sqrt(squares[i]) + 1e-6F);
      weights[i] = flushed(weights[i] - now.decay * weights[i] - now.adam * direction);
      averages[i] = flushed(averages[i] + now.averaging * (weights[i] - averages[i]));
    }
  }
};

}  // namespace cascade
