#include "trainer/validation/framing.hpp"

#include "features/base/median.hpp"

namespace cascade {
namespace {

struct BoxPair {
  Rect found;
  Rect truth;
};

std::vector<BoxPair> loosePairs(std::span<const ImageResult> images, const Cutoff& cutoff) {
  constexpr double looseOverlap = 0.1;
  std::vector<BoxPair> pairs;
  for (const auto& [truth, detections] : images) {
    const std::vector<int> matches = matchDetections(detections, truth, looseOverlap);
    for (size_t i = 0; i < detections.size() && cutoff.keeps(detections[i]); ++i) {
      if (matches[i] >= 0) pairs.push_back({detections[i].box, truth.objects[matches[i]]});
    }
  }
  return pairs;
}

template <class Measure>
double medianOver(const std::vector<BoxPair>& pairs, Measure measure) {
  std::vector<double> values;
  values.reserve(pairs.size());
  for (const auto& [found, truth] : pairs) values.push_back(measure(found, truth));
  return medianOf(std::move(values));
}

}  // namespace

Rect Framing::corrected(Rect box) const {
  const auto whole = [](double value) { return static_cast<int>(std::lround(value)); };
  return {whole(box.x + box.width * (0.5 + shiftX - widthRatio / 2)),
          whole(box.y + box.height * (0.5 + shiftY - heightRatio / 2)), whole(box.width * widthRatio),
          whole(box.height * heightRatio)};
}

std::optional<Framing> findFraming(std::span<const ImageResult> images, const Cutoff& cutoff,
                                   double leastOverlap) {
  constexpr size_t fewestPairs = 10;
  const std::vector<BoxPair> pairs = loosePairs(images, cutoff);
  if (pairs.size() < fewestPairs) return std::nullopt;
  const auto shiftX = [](Rect found, Rect truth) {
    return (truth.x - found.x + (truth.width - found.width) / 2.0) / found.width;
  };
  const auto shiftY = [](Rect found, Rect truth) {
    return (truth.y - found.y + (truth.height - found.height) / 2.0) / found.height;
  };
  Framing framing{medianOver(pairs, [](Rect found, Rect truth) { return 1.0 * truth.width / found.width; }),
                  medianOver(pairs, [](Rect found, Rect truth) { return 1.0 * truth.height / found.height; }),
                  medianOver(pairs, shiftX), medianOver(pairs, shiftY), medianOver(pairs, overlap)};
  framing.overlapAfter =
      medianOver(pairs, [&](Rect found, Rect truth) { return overlap(framing.corrected(found), truth); });
  // Boxes that meet objects by chance also fit better afterwards, but never well.
  if (framing.overlapAfter < std::max(0.6, framing.overlapBefore + 0.08)) return std::nullopt;

  std::vector<ImageResult> reframed(images.begin(), images.end());
  for (ImageResult& image : reframed) {
    for (WindowGroup& detection : image.detections) detection.box = framing.corrected(detection.box);
  }
  framing.recallAfter = curveOf(reframed, leastOverlap).at(cutoff).recall;
  return framing;
}

}  // namespace cascade
