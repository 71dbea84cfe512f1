#pragma once

#include <array>

#include "trainer/validation/matching.hpp"

namespace cascade {

/// The detections of one score, or one detection.
struct ScoreCount {
  double score = 0;
  size_t hits = 0;
  size_t falsePositives = 0;
  size_t image = 0;

  void add(const ScoreCount& other) {
    hits += other.hits;
    falsePositives += other.falsePositives;
  }
};

/// The hits and false positives among what `matchDetections` gives.
ScoreCount countMatches(std::span<const int> matches);

/// The figures of all detections with at least `score`.
struct CurvePoint {
  double score = 0;
  size_t hits = 0;
  size_t falsePositives = 0;
  double recall = 0;
  double precision = 1;
  double falsePerImage = 0;

  double f1() const { return hits == 0 ? 0 : 2 * precision * recall / (precision + recall); }
};

inline constexpr std::array neighbourSettings{1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12,
                                              14, 16, 20, 24, 28, 32, 40, 48, 64, 96, 128};
/// In false positives per image.
inline constexpr std::array falsePositiveBudgets{0.03, 0.1, 0.3, 1.0};

class Curve {
 public:
  Curve() = default;
  /// `counts` must descend by score.
  Curve(std::span<const ScoreCount> counts, size_t objectCount, size_t imageCount);
  /// With the settings of minNeighbors from `byWindows`, for scores that are not counts of windows.
  Curve(Curve ranked, const Curve& byWindows)
      : points_(std::move(ranked.points_)), byWindows_(byWindows.points_) {}

  const std::vector<CurvePoint>& points() const { return points_; }
  CurvePoint atNeighbours(int minNeighbours) const;
  /// At the laxest setting.
  double mostRecall() const { return points_.empty() ? 0 : points_.back().recall; }
  /// The setting with the best F1.
  int bestNeighbours() const;

  /// The area under precision against recall, with each precision raised to the best at any higher recall.
  double averagePrecision() const;
  /// The geometric mean of the miss rates at nine rates of false positives, from 0.01 to 1 an image.
  double logAverageMissRate() const;
  /// The best recall that `neighbourSettings` reach within the budget, interpolated between them.
  double recallWithin(double falsePerImage) const;
  /// Over `falsePositiveBudgets`.
  double meanRecall() const;

 private:
  std::vector<CurvePoint> points_;
  std::vector<CurvePoint> byWindows_;  ///< empty where `points_` serve
};

/// Each detection's outcome, the best score first.
std::vector<ScoreCount> rankDetections(std::span<const ImageResult> images, double leastOverlap);
size_t objectCountOf(std::span<const ImageResult> images);
Curve curveOf(std::span<const ImageResult> images, double leastOverlap);

/// The average precision on each of 1,000 sets of images, drawn with replacement. The draws depend only on
/// the number of images, so two models' lists pair up.
std::vector<double> resampledPrecisions(std::span<const ImageResult> images, double leastOverlap);

struct Interval {
  double low = 0;
  double high = 0;
};

/// The middle 95% of the differences, pair by pair.
Interval differenceInterval(std::span<const double> first, std::span<const double> second);

}  // namespace cascade
