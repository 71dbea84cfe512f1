#pragma once

#include "samples/windows/window_set.hpp"
#include "trainer/model/stage_lanes.hpp"

namespace cascade {

/// Classifies windows that are already cut out, such as training samples, with one in each vector lane.
class WindowJudge {
 public:
  /// A batch of this size is quick enough for the caller's loop to notice a stop request in time.
  static constexpr size_t largestBatch = 1 << 16;

  /// `cascade` must outlive this.
  explicit WindowJudge(const FlatCascade& cascade, JudgeAs role = JudgeAs::detector);

  /// 1 for each window that passes the stages from `firstStage` on, and otherwise 0. On all threads.
  std::vector<uint8_t> verdicts(const WindowSet& windows, int firstStage = 0) const;
  WindowSet accepted(const WindowSet& windows) const;
  /// Appends to `kept` the accepted ones among the `count` windows from number `first` on.
  void appendAccepted(const WindowSet& windows, size_t first, size_t count, WindowSet& kept) const;

 private:
  std::vector<uint8_t> verdictsOn(std::span<const uint8_t> pixels, int firstStage) const;

  JudgeAs role_;
  IntegralPlanes planes_;
  PlacedCascade placed_;
};

}  // namespace cascade
