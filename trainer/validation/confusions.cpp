#include "trainer/validation/confusions.hpp"

namespace cascade {

Confusions confusionsOf(std::span<const ImageResult> images, size_t classCount, const Cutoff& cutoff,
                        double leastOverlap) {
  Confusions counts(classCount + 1, std::vector<size_t>(classCount + 1));
  for (const auto& [truth, detections] : images) {
    // What is left after the hits is matched again, without its labels.
    Truth left = {truth.objects, {}};
    std::vector<WindowGroup> wrong;
    const std::vector<int> matches = matchDetections(detections, truth, leastOverlap);
    for (size_t i = 0; i < detections.size() && cutoff.keeps(detections[i]); ++i) {
      if (matches[i] == matchesNothing) wrong.push_back(detections[i]);
      if (matches[i] < 0) continue;
      ++counts[detections[i].label][detections[i].label];
      left.objects[matches[i]] = {};
    }
    std::vector<WindowGroup> unlabelled = wrong;
    for (WindowGroup& found : unlabelled) found.label = 0;
    for (size_t i = 0; const int match : matchDetections(unlabelled, left, leastOverlap)) {
      ++counts[match < 0 ? classCount : truth.classOf(match)][wrong[i++].label];
      if (match >= 0) left.objects[match] = {};
    }
    for (size_t i = 0; i < left.objects.size(); ++i) {
      if (left.objects[i] != Rect()) ++counts[truth.classOf(i)][classCount];
    }
  }
  return counts;
}

}  // namespace cascade
