#pragma once

#include "samples/window_set.hpp"
#include "trainer/model/placed_cascade.hpp"

namespace cascade {

/// Decides of windows that are already cut out as OpenCV's detector would, many in one vector.
class WindowJudge {
 public:
  /// `cascade` must outlive this.
  explicit WindowJudge(const FlatCascade& cascade);

  /// 1 for each window that passes the stages from `firstStage` on, and otherwise 0. On all threads.
  std::vector<uint8_t> verdicts(const WindowSet& windows, int firstStage = 0) const;
  WindowSet accepted(const WindowSet& windows) const;

 private:
  IntegralLayout layout_;
  PlacedCascade placed_;
};

}  // namespace cascade
