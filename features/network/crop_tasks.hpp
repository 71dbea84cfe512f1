#pragma once

// From pictures to a network's input. matrix_tasks.hpp says what a task is.

#include <cstdint>

#include "features/network/matrix_tasks.hpp"

namespace cascade {

/// Where a crop's pixels lie in a picture. Whole numbers are the centres of pixels.
struct CropSource {
  const uint8_t* pixels = nullptr;  ///< in an engine's memory, with the network's channels
  int pitch = 0;                    ///< in pixels
  float x = 0, y = 0;               ///< of the crop's first pixel
  float acrossX = 0, acrossY = 0;   ///< the step to the next in its row
  float downX = 0, downY = 0;
  float left = 0, top = 0, right = 0,
        bottom = 0;  ///< the outermost pixels that are read; they repeat outward
};

struct CropPlan {
  CropSource source;
  /// If it has pixels, it shows beyond the bounds of `source`, which fades into it.
  CropSource backdrop = {};
  float fade = 0;  ///< the share of opacity that `source` gains with each of its pixels from its bounds
};

/// Samples crops bilinearly. A row is one of a crop, and a column a pixel with all its channels.
struct CutCrops {
  static constexpr int granule = sideGranule;
  int rows = 0;
  int columns = 0;
  int channels = 1;
  const CropPlan* plans = nullptr;
  float* out = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    channels == 1 ? cut<width, 1>(row, column) : cut<width, 3>(row, column);
  }

 private:
  template <int width, int planes>
  HOST_DEVICE void cut(int row, int column) const {
    const CropPlan& plan = plans[row / columns];
    float values[planes][width];
    float insets[width];
    sample(plan.source, column, row % columns, values, insets);
    if (plan.backdrop.pixels != nullptr) {
      float behind[planes][width];
      float unused[width];
      sample(plan.backdrop, column, row % columns, behind, unused);
      for (int c = 0; c < planes; ++c) {
        for (int i = 0; i < width; ++i)
          values[c][i] =
              behind[c][i] + within(plan.fade * (insets[i] + 1), 0, 1) * (values[c][i] - behind[c][i]);
      }
    }
    float* first = out + static_cast<ptrdiff_t>(row * columns + column) * planes;
    for (int i = 0; i < width; ++i) {
      for (int c = 0; c < planes; ++c) first[i * planes + c] = values[c][i];
    }
  }

  /// `insets` take how far inside the bounds each point lies. The loops are apart so that two vectorise.
  template <int width, int planes>
  static HOST_DEVICE void sample(const CropSource from, int column, int row, float (&values)[planes][width],
                                 float (&insets)[width]) {
    const auto down = static_cast<float>(row);
    float shareX[width], shareY[width];
    int first[width], toRight[width], toBelow[width];
    for (int i = 0; i < width; ++i) {
      const auto across = static_cast<float>(column + i);
      const float x = from.x + down * from.downX + across * from.acrossX;
      const float y = from.y + down * from.downY + across * from.acrossY;
      insets[i] = within(within(x - from.left, -INFINITY, from.right - x), -INFINITY,
                         within(y - from.top, -INFINITY, from.bottom - y));
      const float insideX = within(x, from.left, from.right);
      const float insideY = within(y, from.top, from.bottom);
      const auto wholeX = static_cast<int>(insideX);
      const auto wholeY = static_cast<int>(insideY);
      shareX[i] = insideX - static_cast<float>(wholeX);
      shareY[i] = insideY - static_cast<float>(wholeY);
      first[i] = wholeY * from.pitch + wholeX;
      toRight[i] = shareX[i] > 0 ? 1 : 0;
      toBelow[i] = shareY[i] > 0 ? from.pitch : 0;
    }
    int corners[planes][4][width];
    for (int i = 0; i < width; ++i) {
      const uint8_t* upper = from.pixels + static_cast<ptrdiff_t>(first[i]) * planes;
      const uint8_t* lower = upper + static_cast<ptrdiff_t>(toBelow[i]) * planes;
      for (int c = 0; c < planes; ++c) {
        corners[c][0][i] = upper[c];
        corners[c][1][i] = upper[toRight[i] * planes + c];
        corners[c][2][i] = lower[c];
        corners[c][3][i] = lower[toRight[i] * planes + c];
      }
    }
    for (int c = 0; c < planes; ++c) {
      const auto& at = corners[c];
      for (int i = 0; i < width; ++i) {
        const float upper =
            static_cast<float>(at[0][i]) + shareX[i] * static_cast<float>(at[1][i] - at[0][i]);
        const float lower =
            static_cast<float>(at[2][i]) + shareX[i] * static_cast<float>(at[3][i] - at[2][i]);
        values[c][i] = upper + shareY[i] * (lower - upper);
      }
    }
  }
};

/// How a training crop's light and colours are varied. The default changes nothing.
struct Lighting {
  float gains[3] = {1, 1, 1};  ///< of each channel's shadows; white stays white
  float across = 0, down = 0;  ///< by what share the gains change from the crop's centre to its edge
  float saturation = 1;
  float contrast = 1;
  float noise = 0;  ///< at most, in grey levels
  uint32_t seed = 0;
  float backlight = 0;  ///< by what share the gains grow from the centre to the middle of an edge
};

/// Changes crops in place. Rows and columns are those of CutCrops.
struct Relight {
  static constexpr int granule = sideGranule;
  int rows = 0;
  int columns = 0;
  int channels = 1;
  const Lighting* lightings = nullptr;
  float* crops = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    channels == 1 ? relight<width, 1>(row, column) : relight<width, 3>(row, column);
  }

 private:
  template <int width, int planes>
  HOST_DEVICE void relight(int row, int column) const {
    const Lighting light = lightings[row / columns];
    const int y = row % columns;
    const float step = 2 / static_cast<float>(columns);
    const float down = static_cast<float>(y) * step - 1;
    const float rowGain = 1 + light.down * down;
    float* pixels = crops + static_cast<ptrdiff_t>(row * columns + column) * planes;
    for (int i = 0; i < width; ++i) {
      const float across = static_cast<float>(column + i) * step - 1;
      const float outward = across * across + down * down;
      const float shade = rowGain * (1 + light.across * across) * (1 + light.backlight * outward * outward);
      uint32_t bits = (light.seed + static_cast<uint32_t>(y * columns + column + i)) * 0x9e3779b1U;
      bits = (bits ^ bits >> 15) * 0x85ebca6bU;
      const float noise = light.noise * (static_cast<float>(static_cast<int>(bits >> 16)) * 0x1p-15F - 1);
      float grey = 0;
      for (int c = 0; c < planes; ++c) grey += pixels[i * planes + c] * (1.0F / planes);
      for (int c = 0; c < planes; ++c) {
        float& pixel = pixels[i * planes + c];
        const float value = within(grey + light.saturation * (pixel - grey), 0, 255);
        const float gain = shade * light.gains[c];
        pixel = light.contrast * 255 * gain * value / (255 + (gain - 1) * value) + noise;
      }
    }
  }
};

/// Added to a crop's variance, so that the noise of a flat one is not amplified.
inline constexpr float varianceFloor = 100;

/// Takes each crop's mean off in place, and divides by its deviation. A row is a whole crop.
struct Standardise {
  static constexpr int granule = sideGranule * sideGranule;
  /// `moments` are those of the crops as matrices of so many columns.
  static constexpr int momentColumns = channelGranule;
  int rows = 0;
  int columns = 0;
  const float* moments = nullptr;
  float* crops = nullptr;

  template <int width>
  HOST_DEVICE void run(int row, int column) const {
    float sum = 0;
    float squares = 0;
    for (int i = 0; i < momentColumns; ++i) {
      sum += moments[2 * row * momentColumns + i];
      squares += moments[(2 * row + 1) * momentColumns + i];
    }
    const float mean = sum / static_cast<float>(columns);
    const float gain = 1 / std::sqrt(squares / static_cast<float>(columns) - mean * mean + varianceFloor);
    float* values = crops + static_cast<ptrdiff_t>(row) * columns + column;
    for (int i = 0; i < width; ++i) values[i] = (values[i] - mean) * gain;
  }
};

}  // namespace cascade
