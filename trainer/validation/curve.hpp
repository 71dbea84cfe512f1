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
  int label = 0;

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

/// Which detections are reported: those with at least a score, or else those of enough windows.
struct Cutoff {
  int minNeighbours = usualNeighbours;
  std::optional<double> minScore = {};

  bool operator==(const Cutoff&) const = default;
  bool keeps(const WindowGroup& found) const {
    return minScore ? found.score() >= *minScore : found.windows > minNeighbours;
  }
  /// The number alone.
  std::string value() const;
  /// Such as "minNeighbors 3" or "score 0.5".
  std::string text() const { return (minScore ? "score " : "minNeighbors ") + value(); }
};

/// The setting by which a detector's user trades recall for precision.
enum class TunedBy : uint8_t { neighbours, score };

/// The figures of all classes together, but for the average precision.
class Curve {
 public:
  Curve() = default;
  /// `counts` must descend by score.
  Curve(std::span<const ScoreCount> counts, size_t objectCount, size_t imageCount);
  friend Curve curveOf(std::span<const ImageResult> images, double leastOverlap, TunedBy tunedBy);

  const std::vector<CurvePoint>& points() const { return points_; }
  size_t objectCount() const { return objectCount_; }
  /// That of one class alone. It is empty if the class has neither objects nor detections.
  Curve ofClass(size_t label) const;
  CurvePoint at(const Cutoff& cutoff) const;
  CurvePoint atNeighbours(int minNeighbours) const;
  /// At the laxest setting.
  double mostRecall() const { return points_.empty() ? 0 : points_.back().recall; }
  /// The setting with the best F1.
  int bestNeighbours() const;
  /// The settings that are worth showing, from the laxest on.
  std::vector<Cutoff> cutoffs() const;
  /// The one of those with the best F1.
  Cutoff bestCutoff() const;

  /// The area under precision against recall, with each precision raised to the best at any higher recall.
  /// Of several classes, it is the mean over those that have objects.
  double averagePrecision() const;
  /// The geometric mean of the miss rates at nine rates of false positives, from 0.01 to 1 an image.
  double logAverageMissRate() const;
  /// The best recall that `neighbourSettings`, or all scores, reach within the budget, interpolated between
  /// them.
  double recallWithin(double falsePerImage) const;
  /// Over `falsePositiveBudgets`.
  double meanRecall() const;

 private:
  std::vector<CurvePoint> points_;
  std::vector<CurvePoint> byWindows_;  ///< empty where `points_` serve
  std::vector<Curve> classes_;         ///< empty where there is one
  size_t objectCount_ = 0;
  TunedBy tunedBy_ = TunedBy::neighbours;
};

/// Each detection's outcome, the best score first.
std::vector<ScoreCount> rankDetections(std::span<const ImageResult> images, double leastOverlap);
size_t objectCountOf(std::span<const ImageResult> images);
Curve curveOf(std::span<const ImageResult> images, double leastOverlap,
              TunedBy tunedBy = TunedBy::neighbours);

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
