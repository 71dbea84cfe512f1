#pragma once

namespace cascade {

inline constexpr int flipsAndTurns = 8;

/// The ways in which backgrounds are shown to the detector.
struct SheetLooks {
  int flips = 1;    ///< as they are, mirrored, upside down, and so on up to `flipsAndTurns`
  double zoom = 0;  ///< how far their randomly turned copies are enlarged at most; 0 means no such copies
  double mostOverlap = 0;  ///< of a negative with an object's box, as intersection over union
};

}  // namespace cascade
