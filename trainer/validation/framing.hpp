#pragma once

#include <optional>

#include "trainer/validation/curve.hpp"

namespace cascade {

/// How the true boxes typically lie, relative to the detections on them.
struct Framing {
  double widthRatio = 1;
  double heightRatio = 1;
  double shiftX = 0;  ///< of the centre, to the right, in widths of the detection
  double shiftY = 0;
  double overlapBefore = 0;  ///< medians
  double overlapAfter = 0;
  double recallAfter = 0;

  Rect corrected(Rect box) const;
};

/// Nothing unless one correction of all boxes makes them fit clearly better.
std::optional<Framing> findFraming(std::span<const ImageResult> images, const Cutoff& cutoff,
                                   double leastOverlap);

}  // namespace cascade
