#pragma once

#include "samples/windows/negative_stream.hpp"
#include "samples/windows/scan_plan.hpp"

namespace cascade {

/// A scan plan that covers several successive visits of the negative stream to an image of one size.
///
/// Visits share most of their level sizes, and shifts half a window apart share their windows, so the plan
/// holds each level and each window once. It may hold a few windows that no visit draws.
class StreamPlan {
 public:
  StreamPlan(Size image, Size window, uint64_t firstShift, uint32_t visitCount);

  const ScanPlan& levels() const { return levels_; }
  /// How many windows the visits draw, repeats included.
  uint64_t drawCount() const { return drawCount_; }
  uint64_t pixelCount() const { return pixelCount_; }

  /// Appends the stream positions at which the window at (x, y) of `level` is drawn, given that the plan's
  /// visits are `firstVisit`, `firstVisit + imageCount` and so on.
  void appendPositions(size_t level, int x, int y, uint64_t firstVisit, size_t imageCount,
                       std::vector<StreamPosition>& positions) const;

 private:
  struct Use {
    VisitLevel level;
    uint32_t visit = 0;
  };

  Size step_;
  ScanPlan levels_;
  std::vector<std::vector<Use>> uses_;  ///< per level
  uint64_t drawCount_ = 0;
  uint64_t pixelCount_ = 0;
};

}  // namespace cascade
