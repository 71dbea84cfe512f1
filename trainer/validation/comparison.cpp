#include "trainer/validation/comparison.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <random>

namespace cascade {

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
