#pragma once

// The windows that cv::CascadeClassifier::detectMultiScale looks at, and the boxes that it reports for them.

#include "features/base/resize.hpp"
#include "samples/windows/scan_plan.hpp"

namespace cascade {

struct PyramidOptions {
  double scaleFactor = 1.1;
  Size minSize = {};
  Size maxSize = {};  ///< no limit when empty
};

/// OpenCV's default for minNeighbors.
inline constexpr int usualNeighbours = 3;

struct DetectionLevel {
  Size size;
  ScanGrid grid;  ///< from the corner, with the same step of 1 or 2 along both axes
  float scale = 1;
  Size box;
  size_t firstWindow = 0;  ///< windows are numbered level by level, and row by row

  size_t numberOf(int column, int row) const {
    return firstWindow + static_cast<size_t>(row) * grid.x.count + column;
  }
  Rect boxAt(int column, int row) const;
};

struct DetectionPlan {
  std::vector<DetectionLevel> levels;
  size_t windowCount = 0;

  /// Of the window of that number.
  Rect boxOf(size_t number) const;
  /// Writes the pixels that the detector sees in the window of that number.
  void cutWindow(ImageView image, size_t number, Size window, uint8_t* pixels) const;
};

DetectionPlan detectionPlan(Size image, Size window, const PyramidOptions& options);

/// OpenCV does not look at the window after one that the first stage rejects. Given a bit for each of 32
/// windows in a row that the first stage would reject, this gives those that are skipped, and the 33rd.
HOST_DEVICE uint64_t skippedWindows(uint32_t rejected, bool skipsFirst) {
  constexpr uint32_t even = 0x55555555;
  if (skipsFirst) rejected &= ~1U;
  // In a run of rejections every other one is looked at. Adding a run's first bit clears the run.
  const uint32_t evenStarts = rejected & ~(rejected << 1) & even;
  const uint32_t evenRuns = rejected & ~(rejected + evenStarts);
  const uint32_t lookedAt = (evenRuns & even) | (rejected & ~evenRuns & ~even);
  return uint64_t{lookedAt} << 1 | (skipsFirst ? 1 : 0);
}

}  // namespace cascade
