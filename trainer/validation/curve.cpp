#include "trainer/validation/curve.hpp"

#include <tbb/parallel_for.h>

#include <map>
#include <random>

namespace cascade {

ScoreCount countMatches(std::span<const int> matches) {
  return {.hits = static_cast<size_t>(std::ranges::count_if(matches, [](int match) { return match >= 0; })),
          .falsePositives = static_cast<size_t>(std::ranges::count(matches, matchesNothing))};
}

Curve::Curve(std::span<const ScoreCount> counts, size_t objectCount, size_t imageCount) {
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

CurvePoint Curve::atNeighbours(int minNeighbours) const {
  const std::vector<CurvePoint>& points = byWindows_.empty() ? points_ : byWindows_;
  const auto end = std::ranges::partition_point(
      points, [&](const CurvePoint& point) { return point.score >= minNeighbours + 1.0; });
  return end == points.begin() ? CurvePoint() : *std::prev(end);
}

int Curve::bestNeighbours() const {
  return std::ranges::max(neighbourSettings, {}, [&](int setting) { return atNeighbours(setting).f1(); });
}

double Curve::averagePrecision() const {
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
  for (const int setting : neighbourSettings) {
    const CurvePoint point = atNeighbours(setting);
    recalls[point.falsePerImage] = std::max(recalls[point.falsePerImage], point.recall);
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
      counts.push_back(
          {detections[i].score(), matches[i] >= 0 ? 1U : 0U, matches[i] == matchesNothing ? 1U : 0U, image});
  }
  std::ranges::sort(counts, std::greater(), &ScoreCount::score);
  return counts;
}

size_t objectCountOf(std::span<const ImageResult> images) {
  size_t count = 0;
  for (const ImageResult& image : images) count += image.truth.objects.size();
  return count;
}

Curve curveOf(std::span<const ImageResult> images, double leastOverlap) {
  const auto curve = [&](std::span<const ImageResult> results) {
    return Curve(rankDetections(results, leastOverlap), objectCountOf(results), results.size());
  };
  std::vector<ImageResult> byWindows(images.begin(), images.end());
  for (ImageResult& image : byWindows) {
    for (WindowGroup& detection : image.detections) detection.ownScore.reset();
  }
  return {curve(images), curve(byWindows)};
}

std::vector<double> resampledPrecisions(std::span<const ImageResult> images, double leastOverlap) {
  const std::vector<ScoreCount> ranked = rankDetections(images, leastOverlap);
  std::vector<double> precisions(1000);
  tbb::parallel_for(size_t{0}, precisions.size(), [&](size_t draw) {
    std::mt19937_64 random(draw);
    std::vector<size_t> times(images.size());
    size_t objectCount = 0;
    for (size_t i = 0; i < images.size(); ++i) {
      // The standard fixes the engine's numbers, but not those of its distributions.
      const size_t image = random() % images.size();
      ++times[image];
      objectCount += images[image].truth.objects.size();
    }
    std::vector<ScoreCount> counts = ranked;
    for (ScoreCount& count : counts) {
      count.hits *= times[count.image];
      count.falsePositives *= times[count.image];
    }
    precisions[draw] = Curve(counts, objectCount, images.size()).averagePrecision();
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
