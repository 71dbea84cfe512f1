#pragma once

#include "features/cascade/haar.hpp"
#include "features/cascade/lbp.hpp"

namespace cascade {

/// The kinds of Haar and LBP feature, in the order in which OpenCV numbers those of one place and size.
enum class Pattern : uint8_t {
  twoAcross,
  twoDown,
  threeAcross,
  threeDown,
  fourAcross,
  fourDown,
  checker,
  centre,
  tiltedTwoAcross,
  tiltedTwoDown,
  tiltedThreeAcross,
  tiltedThreeDown,
  tiltedFourAcross,
  tiltedFourDown,
  lbp,
};

/// How many cells a pattern spans.
struct Footprint {
  int across = 0;
  int down = 0;
  bool tilted = false;
};

HOST_DEVICE Footprint footprint(Pattern pattern) {
  switch (pattern) {
    case Pattern::twoAcross: return {2, 1, false};
    case Pattern::twoDown: return {1, 2, false};
    case Pattern::threeAcross: return {3, 1, false};
    case Pattern::threeDown: return {1, 3, false};
    case Pattern::fourAcross: return {4, 1, false};
    case Pattern::fourDown: return {1, 4, false};
    case Pattern::checker: return {2, 2, false};
    case Pattern::tiltedTwoAcross: return {2, 1, true};
    case Pattern::tiltedTwoDown: return {1, 2, true};
    case Pattern::tiltedThreeAcross: return {3, 1, true};
    case Pattern::tiltedThreeDown: return {1, 3, true};
    case Pattern::tiltedFourAcross: return {4, 1, true};
    case Pattern::tiltedFourDown: return {1, 4, true};
    case Pattern::centre:
    case Pattern::lbp: break;
  }
  return {3, 3, false};
}

/// A feature of the pool, in ten bytes.
struct FeatureShape {
  uint16_t x = 0;
  uint16_t y = 0;
  uint16_t cellWidth = 0;
  uint16_t cellHeight = 0;
  Pattern pattern = Pattern::twoAcross;

  HOST_DEVICE LbpFeature lbp() const { return {{x, y, cellWidth, cellHeight}}; }

  /// `threeBandWeight` is the weight of the middle band of the upright three-band patterns.
  HOST_DEVICE HaarFeature haar(int threeBandWeight) const {
    const Footprint span = footprint(pattern);
    const auto cells = [&](int column, int row, int across, int down) {
      const int u = column * cellWidth;
      const int v = row * cellHeight;
      return Rect{span.tilted ? x + u - v : x + u, span.tilted ? y + u + v : y + v, across * cellWidth,
                  down * cellHeight};
    };
    const auto wholeLess = [&](Rect part, int weight) {
      return HaarFeature{
          {cells(0, 0, span.across, span.down), part, {}}, {-1, static_cast<float>(weight), 0}, span.tilted};
    };
    switch (pattern) {
      case Pattern::twoAcross: return wholeLess(cells(1, 0, 1, 1), 2);
      case Pattern::twoDown: return wholeLess(cells(0, 1, 1, 1), 2);
      case Pattern::threeAcross: return wholeLess(cells(1, 0, 1, 1), threeBandWeight);
      case Pattern::threeDown: return wholeLess(cells(0, 1, 1, 1), threeBandWeight);
      case Pattern::fourAcross:
      case Pattern::tiltedFourAcross: return wholeLess(cells(1, 0, 2, 1), 2);
      case Pattern::fourDown:
      case Pattern::tiltedFourDown: return wholeLess(cells(0, 1, 1, 2), 2);
      case Pattern::centre: return wholeLess(cells(1, 1, 1, 1), 9);
      case Pattern::tiltedTwoAcross:
      case Pattern::tiltedTwoDown: return wholeLess(cells(0, 0, 1, 1), 2);
      case Pattern::tiltedThreeAcross: return wholeLess(cells(1, 0, 1, 1), 3);
      case Pattern::tiltedThreeDown: return wholeLess(cells(0, 1, 1, 1), 3);
      case Pattern::checker:
      case Pattern::lbp: break;
    }
    return {{cells(0, 0, 2, 2), cells(0, 0, 1, 1), cells(1, 1, 1, 1)}, {-1, 2, 2}, false};
  }
};

}  // namespace cascade
