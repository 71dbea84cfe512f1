#pragma once

#include <optional>
#include <span>
#include <vector>

#include "trainer/detection/detector.hpp"

namespace cascade {

struct Detection {
  Rect box;
  int windows = 1;                      ///< how many were grouped into it: OpenCV's neighbour count
  float margin = 0;                     ///< the largest of theirs
  std::optional<double> hogScore = {};  ///< where HOG found it or judged it

  /// `hogScore`, or else `windows` and a fraction in thousandths that grows with the margin.
  double score() const;
};

/// One for each hit, ordered by size, row and column, and not clipped.
std::vector<Detection> windowsOf(std::vector<WindowHit> hits, const DetectionPlan& plan);

/// What detectMultiScale makes of `windows`; the best score first.
/// The result for a larger `minNeighbours` is that for 1, less the detections with too few windows.
std::vector<Detection> groupWindows(std::span<const Detection> windows, int minNeighbours, Size image);

/// What detectMultiScale finds.
std::vector<Detection> detectObjects(Detector& detector, ImageView image, Size window,
                                     const PyramidOptions& options, int minNeighbours);

}  // namespace cascade
