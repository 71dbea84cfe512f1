#pragma once

// Ranking windows by a cascade's last stage, and suppressing those that overlap.

#include <opencv2/core/types.hpp>

#include "trainer/detection/window_detector.hpp"
#include "trainer/model/whole_detector.hpp"

namespace cascade {

struct ScoredBox {
  cv::Rect2d box;
  double score = 0;
  int label = 0;
};

/// Intersection over union.
inline double overlapOfBoxes(const cv::Rect2d& first, const cv::Rect2d& second) {
  const double width = std::min(first.x + first.width, second.x + second.width) - std::max(first.x, second.x);
  const double height =
      std::min(first.y + first.height, second.y + second.height) - std::max(first.y, second.y);
  return width <= 0 || height <= 0 ? 0 : width * height / (first.area() + second.area() - width * height);
}

/// Greedy non-maximum suppression, which goes only as far as it is asked to.
class Suppression {
 public:
  /// The best must come first in `boxes`, which must outlive this.
  Suppression(std::span<const ScoredBox> boxes, double mostOverlap)
      : rest_(boxes), mostOverlap_(mostOverlap) {}

  /// Up to so many more boxes that overlap no better one by more. It is valid until the next call.
  std::span<const ScoredBox> take(size_t count);

 private:
  std::span<const ScoredBox> rest_;
  double mostOverlap_;
  std::vector<ScoredBox> kept_;
};

/// All of them, the best first. Equal scores keep their order.
std::vector<ScoredBox> suppressed(std::vector<ScoredBox> boxes, double mostOverlap);

/// The windows that pass the detector's cascade of proposals, without their margin. A score is the last
/// stage's sum. The best come first, and among equals the smaller, the higher and that further left.
std::vector<ScoredBox> rankedWindows(const WholeDetector& model, WindowDetector& proposals, ImageView grey,
                                     const PyramidOptions& pyramid);

}  // namespace cascade
