#pragma once

// The HOG arithmetic that the CPU and the GPU share, in cv::HOGDescriptor's order of rounding. A histogram's
// values lie `stride` apart, so that the GPU can interleave those of neighbouring blocks.

#include "features/base/angle.hpp"
#include "features/base/raster.hpp"

namespace cascade {

struct Gradient {
  float x = 0;
  float y = 0;

  HOST_DEVICE float strength() const { return x * x + y * y; }
};

/// The pixels for which OpenCV runs scalar code in place of its vector code, with slightly different results.
struct ScalarPart {
  int firstColumn = 0;  ///< from here on, a tie between channels goes to the later one
  bool isShortRow = false;
};

/// The stronger of the gradients in two colour channels of a pixel.
HOST_DEVICE Gradient stronger(Gradient earlier, Gradient later, bool laterWinsTies) {
  const int order =
      (later.strength() > earlier.strength() ? 1 : 0) - (later.strength() < earlier.strength() ? 1 : 0);
  const bool wins = order + (laterWinsTies ? 1 : 0) > 0;
  return {wins ? later.x : earlier.x, wins ? later.y : earlier.y};
}

/// A pixel's vote: its gradient's magnitude, shared between an orientation bin and the next.
struct Vote {
  float first = 0;
  float second = 0;
  int bin = 0;
};

struct HogRules {
  int bins = 0;
  float binsPerRadian = 0;
  bool gamma = false;
  float clip = 0;
  int blockValues = 0;

  HOST_DEVICE float valueOf(uint8_t sample) const {
    return gamma ? std::sqrt(static_cast<float>(sample)) : static_cast<float>(sample);
  }

  HOST_DEVICE Vote voteOf(Gradient gradient, bool isShortRow) const {
    const float magnitude = std::sqrt(std::fma(gradient.x, gradient.x, gradient.y * gradient.y));
    const float place = degreesOf(gradient.y, gradient.x, isShortRow ? Fusing::all : Fusing::polynomial) *
                            radiansPerDegree * binsPerRadian -
                        0.5F;
    const float whole = std::floor(place);
    const float share = place - whole;
    const auto bin = static_cast<int>(whole);
    return {magnitude * (1 - share), magnitude * share,
            bin < 0 ? bin + bins : (bin >= bins ? bin - bins : bin)};
  }

  /// With a single bin the second share overwrites the first, as in OpenCV.
  HOST_DEVICE void addVote(Vote vote, float weight, float* cell, size_t stride) const {
    float* first = cell + vote.bin * stride;
    float* second = vote.bin + 1 < bins ? first + stride : cell;
    const float firstSum = *first + vote.first * weight;
    const float secondSum = *second + vote.second * weight;
    *first = firstSum;
    *second = secondSum;
  }

  /// OpenCV's dot products begin with four partial sums, which are added in `Sum`.
  template <class Sum>
  HOST_DEVICE Sum productsInFours(const float* block, size_t stride, const float* other,
                                  size_t otherStride) const {
    float sums[4] = {};
    for (int i = 0; i + 4 <= blockValues; i += 4) {
      for (int k = 0; k < 4; ++k) sums[k] += block[(i + k) * stride] * other[(i + k) * otherStride];
    }
    return Sum{sums[0] + sums[1]} + Sum{sums[2] + sums[3]};
  }

  /// The values that are left over then go straight into the total.
  template <class Sum>
  HOST_DEVICE Sum addLeftovers(Sum total, const float* block, size_t stride, const float* other,
                               size_t otherStride) const {
    for (int i = blockValues / 4 * 4; i < blockValues; ++i)
      total += block[i * stride] * other[i * otherStride];
    return total;
  }

  template <class Sum>
  HOST_DEVICE Sum addProducts(Sum total, const float* block, size_t stride, const float* other,
                              size_t otherStride) const {
    return addLeftovers(total + productsInFours<Sum>(block, stride, other, otherStride), block, stride, other,
                        otherStride);
  }

  /// L2-Hys.
  HOST_DEVICE void normalise(float* block, size_t stride) const {
    const float first = 1 / (std::sqrt(addProducts(0.F, block, stride, block, stride)) + blockValues * 0.1F);
    for (int i = 0; i < blockValues; ++i) {
      const float value = block[i * stride] * first;
      block[i * stride] = value < clip ? value : clip;
    }
    const float second = 1 / (std::sqrt(addProducts(0.F, block, stride, block, stride)) + 1e-3F);
    for (int i = 0; i < blockValues; ++i) block[i * stride] *= second;
  }
};

/// A pixel of a block, and how much it counts in one of the cells.
struct CellTap {
  int x = 0;
  int y = 0;
  float weight = 0;
};

/// A grid of windows in an image or in one level of its pyramid, and the grid of blocks that they share.
struct HogField {
  int image = 0;
  Size level;              ///< what the image is resized to
  Rect region;             ///< that the windows cover; outside the level its pixels are mirrored
  ScalarPart scalar = {};  ///< of the region
  Size step;               ///< between blocks, in pixels
  Size blocks;             ///< none for a window that does not fit, whose descriptor is zeros
  Size blockStep;          ///< between the blocks of a window, in blocks
  Size windowStep;         ///< between windows, in blocks
  Size windows;
  int firstRow = 0;  ///< of the image's descriptors
  double scale = 1;

  /// Blocks are numbered row by row. A descriptor lists its `down` rows of blocks column by column.
  HOST_DEVICE size_t blockOf(int window, int column, int row) const {
    const size_t y = window / windows.width * windowStep.height + row * blockStep.height;
    return y * blocks.width + window % windows.width * windowStep.width + column * blockStep.width;
  }
};

/// A linear SVM on a field's normalised blocks.
struct WindowScorer {
  HogRules rules;
  Size blocksInWindow;
  const float* weights = nullptr;
  double bias = 0;

  HOST_DEVICE double scoreOf(const HogField& field, int window, const float* blocks, size_t blockStride,
                             size_t valueStride) const {
    double score = bias;
    const float* next = weights;
    const float* column = blocks + field.blockOf(window, 0, 0) * blockStride;
    const size_t down = field.blockStep.height * blockStride * field.blocks.width;
    for (int x = 0; x < blocksInWindow.width; ++x, column += field.blockStep.width * blockStride) {
      for (int y = 0; y < blocksInWindow.height; ++y, next += rules.blockValues)
        score = rules.addProducts(score, column + y * down, valueStride, next, 1);
    }
    return score;
  }
};

struct HogHit {
  int field = 0;
  int window = 0;
  double score = 0;
};

}  // namespace cascade
