#include "trainer/validation/curve.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <map>
#include <random>

namespace cascade {
namespace {

/// A curve for each class. Each image counts as often as `times` says.
std::vector<Curve> classCurves(std::span<const ScoreCount> ranked, std::span<const ImageResult> images,
                               std::span<const size_t> times) {
  struct OfClass {
    std::vector<ScoreCount> counts;
    size_t objects = 0;
  };
  std::vector<OfClass> classes(1);
  const auto of = [&](size_t label) -> OfClass& {
    if (label >= classes.size()) classes.resize(label + 1);
    return classes[label];
  };
  for (const auto& [score, hits, falsePositives, image, label] : ranked)
    of(label).counts.push_back({score, hits * times[image], falsePositives * times[image]});
  for (size_t image = 0; image < images.size(); ++image) {
    const Truth& truth = images[image].truth;
    for (size_t i = 0; i < truth.objects.size(); ++i) of(truth.classOf(i)).objects += times[image];
  }
  std::vector<Curve> curves;
  curves.reserve(classes.size());
  for (const auto& [counts, objects] : classes) curves.emplace_back(counts, objects, images.size());
  return curves;
}

double meanOverClasses(std::span<const Curve> classes) {
  double sum = 0;
  int count = 0;
  for (const Curve& curve : classes) {
    sum += curve.averagePrecision();
    count += curve.objectCount() > 0 ? 1 : 0;
  }
  return sum / std::max(1, count);
}

CurvePoint lastWithScore(const std::vector<CurvePoint>& points, double least) {
  const auto end =
      std::ranges::partition_point(points, [&](const CurvePoint& point) { return point.score >= least; });
  return end == points.begin() ? CurvePoint() : *std::prev(end);
}

}  // namespace

std::string Cutoff::value() const {
  return minScore ? fmt::format("{:g}", *minScore) : std::to_string(minNeighbours);
}

ScoreCount countMatches(std::span<const int> matches) {
  return {.hits = static_cast<size_t>(std::ranges::count_if(matches, [](int match) { return match >= 0; })),
          .falsePositives = static_cast<size_t>(std::ranges::count(matches, matchesNothing))};
}

Curve::Curve(std::span<const ScoreCount> counts, size_t objectCount, size_t imageCount)
    : objectCount_(objectCount) {
  const auto share = [](size_t part, size_t whole) {
    return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
  };
  size_t hits = 0;
  size_t wrong = 0;
  for (const ScoreCount& count : counts) {
    if (count.hits + count.falsePositives == 0) continue;
    hits += count.hits;
    wrong += count.falsePositives;
    // No threshold can part detections of one score.
    if (!points_.empty() && points_.back().score == count.score) points_.pop_back();
    points_.push_back({count.score, hits, wrong, share(hits, objectCount), share(hits, hits + wrong),
                       share(wrong, imageCount)});
  }
}

Curve Curve::ofClass(size_t label) const {
  if (classes_.empty() && label == 0) return *this;
  return label < classes_.size() ? classes_[label] : Curve();
}

CurvePoint Curve::at(const Cutoff& cutoff) const {
  return cutoff.minScore ? lastWithScore(points_, *cutoff.minScore) : atNeighbours(cutoff.minNeighbours);
}

CurvePoint Curve::atNeighbours(int minNeighbours) const {
  return lastWithScore(byWindows_.empty() ? points_ : byWindows_, minNeighbours + 1.0);
}

int Curve::bestNeighbours() const {
  return std::ranges::max(neighbourSettings, {}, [&](int setting) { return atNeighbours(setting).f1(); });
}

std::vector<Cutoff> Curve::cutoffs() const {
  std::vector<Cutoff> settings;
  if (tunedBy_ == TunedBy::neighbours) {
    for (const int setting : neighbourSettings) settings.push_back({setting});
  } else if (points_.empty() || (points_.front().score <= 1 && points_.back().score >= 0)) {
    for (const double score : {0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99})
      settings.push_back({0, score});
  } else {
    // These scores are no probabilities, so the settings are spread over the detections.
    const size_t count = std::min<size_t>(16, points_.size());
    for (size_t i = count; i > 0; --i) settings.push_back({0, points_[i * points_.size() / count - 1].score});
  }
  return settings;
}

Cutoff Curve::bestCutoff() const {
  return std::ranges::max(cutoffs(), {}, [&](const Cutoff& setting) { return at(setting).f1(); });
}

double Curve::averagePrecision() const {
  if (!classes_.empty()) return meanOverClasses(classes_);
  double area = 0;
  double best = 0;
  for (size_t i = points_.size(); i-- > 0;) {
    best = std::max(best, points_[i].precision);
    area += best * (points_[i].recall - (i == 0 ? 0 : points_[i - 1].recall));
  }
  return std::min(area, 1.0);  // rounding can pass it
}

double Curve::logAverageMissRate() const {
  constexpr int rateCount = 9;
  double logs = 0;
  for (int i = 0; i < rateCount; ++i) {
    // The margin keeps 1 in 100 images within a rate of 0.01, however pow rounds.
    const double rate = std::pow(10.0, -2 + i / 4.0) * (1 + 1e-12);
    const auto end = std::ranges::upper_bound(points_, rate, {}, &CurvePoint::falsePerImage);
    logs += std::log(std::max(1e-10, end == points_.begin() ? 1 : 1 - std::prev(end)->recall));
  }
  return std::exp(logs / rateCount);
}

double Curve::recallWithin(double falsePerImage) const {
  std::map<double, double> recalls{{0, 0}};
  const auto reach = [&](const CurvePoint& point) {
    recalls[point.falsePerImage] = std::max(recalls[point.falsePerImage], point.recall);
  };
  if (tunedBy_ == TunedBy::score) {
    std::ranges::for_each(points_, reach);
  } else {
    for (const int setting : neighbourSettings) reach(atNeighbours(setting));
  }
  const auto above = recalls.upper_bound(falsePerImage);
  const auto [rate, recall] = *std::prev(above);
  return above == recalls.end()
             ? recall
             : std::lerp(recall, above->second, (falsePerImage - rate) / (above->first - rate));
}

double Curve::meanRecall() const {
  double sum = 0;
  for (const double budget : falsePositiveBudgets) sum += recallWithin(budget);
  return sum / falsePositiveBudgets.size();
}

std::vector<ScoreCount> rankDetections(std::span<const ImageResult> images, double leastOverlap) {
  std::vector<ScoreCount> counts;
  for (size_t image = 0; image < images.size(); ++image) {
    auto [truth, detections] = images[image];
    std::ranges::stable_sort(detections, std::greater(), &WindowGroup::score);
    const std::vector<int> matches = matchDetections(detections, truth, leastOverlap);
    for (size_t i = 0; i < detections.size(); ++i)
      counts.push_back({detections[i].score(), matches[i] >= 0 ? 1U : 0U,
                        matches[i] == matchesNothing ? 1U : 0U, image, detections[i].label});
  }
  std::ranges::sort(counts, std::greater(), &ScoreCount::score);
  return counts;
}

size_t objectCountOf(std::span<const ImageResult> images) {
  size_t count = 0;
  for (const ImageResult& image : images) count += image.truth.objects.size();
  return count;
}

Curve curveOf(std::span<const ImageResult> images, double leastOverlap, TunedBy tunedBy) {
  const std::vector<ScoreCount> ranked = rankDetections(images, leastOverlap);
  Curve curve(ranked, objectCountOf(images), images.size());
  curve.tunedBy_ = tunedBy;
  curve.classes_ = classCurves(ranked, images, std::vector<size_t>(images.size(), 1));
  if (curve.classes_.size() == 1) curve.classes_.clear();
  if (tunedBy == TunedBy::score) return curve;
  // HOG's scores are not counts of windows.
  std::vector<ImageResult> byWindows(images.begin(), images.end());
  for (ImageResult& image : byWindows) {
    for (WindowGroup& detection : image.detections) detection.ownScore.reset();
  }
  curve.byWindows_ =
      Curve(rankDetections(byWindows, leastOverlap), curve.objectCount_, images.size()).points_;
  return curve;
}

std::vector<double> resampledPrecisions(std::span<const ImageResult> images, double leastOverlap) {
  const std::vector<ScoreCount> ranked = rankDetections(images, leastOverlap);
  std::vector<double> precisions(1000);
  tbb::parallel_for(size_t{0}, precisions.size(), [&](size_t draw) {
    std::mt19937_64 random(draw);
    std::vector<size_t> times(images.size());
    for (size_t i = 0; i < images.size(); ++i) {
      // The standard fixes the engine's numbers, but not those of its distributions.
      ++times[random() % images.size()];
    }
    precisions[draw] = meanOverClasses(classCurves(ranked, images, times));
  });
  return precisions;
}

Interval differenceInterval(std::span<const double> first, std::span<const double> second) {
  std::vector<double> differences(first.size());
  std::ranges::transform(first, second, differences.begin(), std::minus());
  std::ranges::sort(differences);
  const size_t tail = differences.size() / 40;
  return {differences[tail], differences[differences.size() - 1 - tail]};
}

}  // namespace cascade
