#pragma once

#include <optional>
#include <span>

#include "trainer/detection/window_detector.hpp"

namespace cascade {

struct WindowGroup {
  Rect box;
  int windows = 1;                      ///< how many were grouped into it: OpenCV's neighbour count
  float margin = 0;                     ///< the largest of theirs
  std::optional<double> ownScore = {};  ///< where HOG or a whole detector found it or judged it
  int label = 0;                        ///< its place among the model's labels

  /// `ownScore`, or else `windows` and a fraction in thousandths that grows with the margin.
  double score() const;
};

/// One for each hit, ordered by size, row and column, and not clipped.
std::vector<WindowGroup> windowsOf(std::vector<WindowHit> hits, const DetectionPlan& plan);

/// What detectMultiScale makes of `windows`; the best score first.
/// The result for a larger `minNeighbours` is that for 1, less the detections with too few windows.
std::vector<WindowGroup> groupWindows(std::span<const WindowGroup> windows, int minNeighbours, Size image);

/// What detectMultiScale finds.
std::vector<WindowGroup> detectObjects(WindowDetector& detector, ImageView image, Size window,
                                       const PyramidOptions& options, int minNeighbours);

}  // namespace cascade
