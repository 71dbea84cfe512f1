#pragma once

#include <cmath>

#include "features/cascade/integral.hpp"

namespace cascade {

struct HaarFeature {
  Rect boxes[3];
  float weights[3] = {};  ///< the third is 0 when there are two boxes
  bool tilted = false;

  HOST_DEVICE int boxCount() const { return weights[2] == 0 ? 2 : 3; }
};

/// A Haar feature with its corners as offsets into an integral image.
struct HaarTaps {
  BoxCorners boxes[3];
  float weights[3] = {};
};

HOST_DEVICE HaarTaps haarTaps(const HaarFeature& feature, IntegralLayout layout) {
  HaarTaps taps;
  for (int i = 0; i < 3; ++i) {
    taps.boxes[i] = boxCorners(feature.boxes[i], feature.tilted, layout);
    taps.weights[i] = feature.weights[i];
  }
  return taps;
}

template <class Taps, class Table>
HOST_DEVICE float haarSum(const Taps& taps, Table table) {
  const auto box = [&](int i) {
    return taps.weights[i] * static_cast<float>(static_cast<int32_t>(boxSum(table, taps.boxes[i])));
  };
  const float two = box(0) + box(1);
  return taps.weights[2] == 0 ? two : two + box(2);
}

/// Contrast is measured without the window's outermost pixels.
HOST_DEVICE Rect contrastBox(Size window) { return {1, 1, window.width - 2, window.height - 2}; }

HOST_DEVICE double squaredContrast(Rect box, uint32_t sum, uint32_t squares) {
  const double total = static_cast<int32_t>(sum);
  return static_cast<double>(box.width * box.height) * squares - total * total;
}

/// The contrast box's area times its standard deviation.
HOST_DEVICE double contrast(Rect box, uint32_t sum, uint32_t squares) {
  return std::sqrt(squaredContrast(box, sum, squares));
}

HOST_DEVICE double windowContrast(const uint8_t* pixels, Size window) {
  const Rect box = contrastBox(window);
  uint32_t sum = 0;
  uint32_t squares = 0;
  for (int y = box.y; y < box.y + box.height; ++y) {
    for (int x = box.x; x < box.x + box.width; ++x) {
      const uint32_t pixel = pixels[y * window.width + x];
      sum += pixel;
      squares += pixel * pixel;
    }
  }
  return contrast(box, sum, squares);
}

/// How opencv_traincascade normalises a Haar sum by the window's variance and compares it with a threshold.
/// OpenCV's detector differs in each step, so the stage evaluator takes either set of rules as a parameter.
struct TrainingRules {
  /// Infinite for a flat window, which makes all its values 0 without a branch.
  HOST_DEVICE static float normaliser(double contrast) {
    const auto rounded = static_cast<float>(contrast);
    return rounded == 0 ? INFINITY : rounded;
  }
  HOST_DEVICE static float value(float sum, float normaliser) { return sum / normaliser; }
  HOST_DEVICE static bool goesLeft(float value, float threshold) { return value <= threshold; }
};

/// The rules of cv::CascadeClassifier.
struct DetectionRules {
  HOST_DEVICE static float normaliser(double contrast) { return static_cast<float>(1 / contrast); }
  HOST_DEVICE static float value(float sum, float normaliser) { return sum * normaliser; }
  HOST_DEVICE static bool goesLeft(float value, float threshold) { return value < threshold; }

  /// The least normaliser of a flat window (a deviation of at most 10 grey levels), which OpenCV rejects.
  static float flatNormaliser(Size window) {
    const double area = contrastBox(window).width * contrastBox(window).height;
    const auto nearest = static_cast<float>(0.1 / area);
    return area * nearest < 0.1 ? std::nextafter(nearest, 1.F) : nearest;
  }
};

}  // namespace cascade
