#pragma once

#include "trainer/checks/check_context.hpp"

namespace cascade {

enum class Change : uint8_t { none, defocus, motionAcross, motionDown, sharpen };

struct Degradation {
  Change change = Change::none;
  double amount = 0;  ///< a radius or a length in pixels, or the strength of an unsharp mask

  /// It sums to 1.
  cv::Mat1f kernel() const;
};

inline constexpr std::array<Degradation, 14> degradations{{{Change::none, 0},
                                                           {Change::defocus, 1},
                                                           {Change::defocus, 2},
                                                           {Change::defocus, 3},
                                                           {Change::defocus, 5},
                                                           {Change::motionAcross, 5},
                                                           {Change::motionAcross, 9},
                                                           {Change::motionAcross, 15},
                                                           {Change::motionDown, 5},
                                                           {Change::motionDown, 9},
                                                           {Change::motionDown, 15},
                                                           {Change::sharpen, 1},
                                                           {Change::sharpen, 2},
                                                           {Change::sharpen, 4}}};

/// Of the box at the window's size: the deviation of its Laplacian, as a share of that of its pixels.
double sharpnessOf(const cv::Mat& grey, Rect box, Size window);

struct SharpnessSpread {
  size_t objects = 0;
  std::array<double, 3> quartiles = {};
};

struct Robustness {
  std::array<CurvePoint, degradations.size()> points = {};
  SharpnessSpread found;
  SharpnessSpread missed;
};

/// One for each model, at its cutoff. That of results says nothing.
std::vector<Robustness> measureRobustness(const CheckContext& context);

}  // namespace cascade
