#pragma once

// Ranking windows by a cascade's last stage, and suppressing those that overlap.

#include <array>
#include <opencv2/core/types.hpp>

#include "trainer/detection/window_detector.hpp"
#include "trainer/model/whole_detector.hpp"

namespace cascade {

struct ScoredBox {
  cv::Rect2d box;
  double score = 0;
  int label = 0;
  std::vector<double> logits = {};  ///< of each class, once the refiner has looked at it
};

/// Intersection over union.
inline double overlapOfBoxes(const cv::Rect2d& first, const cv::Rect2d& second) {
  const double width = std::min(first.x + first.width, second.x + second.width) - std::max(first.x, second.x);
  const double height =
      std::min(first.y + first.height, second.y + second.height) - std::max(first.y, second.y);
  return width <= 0 || height <= 0 ? 0 : width * height / (first.area() + second.area() - width * height);
}

/// The windows that pass a detector's cascade of proposals, without their margin. A score is the last
/// stage's sum. The best come first, and among equals the smaller, the higher and that further left.
class RankedWindows {
 public:
  RankedWindows(const WholeDetector& model, WindowDetector& proposals, ImageView grey,
                const PyramidOptions& pyramid);

  size_t size() const { return keys_.size(); }
  /// Few are ever asked for, so a box is worked out only now.
  ScoredBox operator[](size_t rank) const;

 private:
  DetectionPlan plan_;
  cv::Rect picture_;
  double margin_;
  std::vector<uint64_t> keys_;  ///< ascending: each has minus its score above its window's number
};

/// Greedy non-maximum suppression, which goes only as far as it is asked to.
class Suppression {
 public:
  /// The best must come first in `boxes`, which must outlive this.
  template <class Boxes>
  Suppression(const Boxes& boxes, double mostOverlap)
      : count_(boxes.size()), boxAt_([&boxes](size_t i) { return boxes[i]; }), mostOverlap_(mostOverlap) {}

  /// Up to so many more boxes that overlap no better one by more.
  std::vector<ScoredBox> take(size_t count);

 private:
  bool isHidden(const cv::Rect2d& box) const;
  void keep(const cv::Rect2d& box);

  size_t count_;
  std::function<ScoredBox(size_t)> boxAt_;
  double mostOverlap_;
  size_t next_ = 0;
  std::vector<cv::Rect2d> kept_;
  /// For each of 64 bands of columns, and of rows, that repeat across the picture: a bit for each kept box in
  /// it.
  std::vector<std::array<uint64_t, 128>> bands_;
};

/// All of them, the best first. Equal scores keep their order.
std::vector<ScoredBox> suppressed(std::vector<ScoredBox> boxes, double mostOverlap);

}  // namespace cascade
