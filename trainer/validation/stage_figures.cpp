#include "trainer/validation/measurements.hpp"

#include "features/base/opencv_view.hpp"

namespace cascade {
namespace {

ScoreCount countWindows(const std::vector<WindowHit>& hits, const DetectionPlan& plan, const Truth& truth,
                        double leastOverlap) {
  std::vector<bool> found(truth.objects.size());
  size_t wrong = 0;
  for (const WindowHit& hit : hits) {
    const Rect box = plan.levels[hit.level].boxAt(hit.column, hit.row);
    bool right = isIgnored(box, truth, leastOverlap);
    for (size_t i = 0; i < found.size(); ++i) {
      if (overlap(box, truth.objects[i]) >= leastOverlap) right = found[i] = true;
    }
    wrong += right ? 0 : 1;
  }
  return {.hits = static_cast<size_t>(std::ranges::count(found, true)), .falsePositives = wrong};
}

}  // namespace

StageValidated measureStage(const FlatCascade& cascade, const ValidationSet& set,
                            const CascadeEngines& engines, const std::stop_token& stop) {
  const ValidationSettings options;
  const std::unique_ptr<WindowDetector> detector = engines.makeDetector(cascade);
  ScoreCount windows;
  ScoreCount groups;
  bool grouped = true;
  double objectCount = 0;
  double imageCount = 0;
  const auto count = [&](const Picture& picture, const Truth& truth) {
    const ImageView image = asView(picture.grey);
    const DetectionPlan plan = detectionPlan(image.size, cascade.view().window, options.pyramid);
    const std::vector<WindowHit> hits = detector->detect(image, plan, Detail::hits).hits;
    const bool few = hits.size() <= mostGroupedWindows;
    const ScoreCount before = countWindows(hits, plan, truth, options.leastOverlap);
    std::vector<WindowGroup> detections;
    if (few) detections = groupWindows(windowsOf(hits, plan), options.minNeighbours, image.size);
    const ScoreCount after = countMatches(matchDetections(detections, truth, options.leastOverlap));
    return [&, few, before, after, objects = truth.objects.size()] {
      windows.add(before);
      groups.add(after);
      grouped &= few;
      objectCount += static_cast<double>(objects);
      ++imageCount;
    };
  };
  set.forEach(count, stop);
  const ScoreCount counts = grouped ? groups : windows;
  return {static_cast<double>(counts.hits) / objectCount,
          static_cast<double>(counts.falsePositives) / imageCount, grouped};
}

}  // namespace cascade
