#include "trainer/refiner/scored_boxes.hpp"

#include <algorithm>

#include "features/base/opencv_view.hpp"
#include "trainer/refiner/crop_pyramid.hpp"

namespace cascade {

std::span<const ScoredBox> Suppression::take(size_t count) {
  const size_t before = kept_.size();
  for (; !rest_.empty() && kept_.size() - before < count; rest_ = rest_.subspan(1)) {
    const ScoredBox& next = rest_.front();
    const auto hides = [&](const ScoredBox& kept) {
      return overlapOfBoxes(kept.box, next.box) > mostOverlap_;
    };
    if (std::ranges::none_of(kept_, hides)) kept_.push_back(next);
  }
  return std::span(kept_).subspan(before);
}

std::vector<ScoredBox> suppressed(std::vector<ScoredBox> boxes, double mostOverlap) {
  std::ranges::stable_sort(boxes, std::greater(), &ScoredBox::score);
  Suppression suppression(boxes, mostOverlap);
  const std::span<const ScoredBox> kept = suppression.take(boxes.size());
  return {kept.begin(), kept.end()};
}

std::vector<ScoredBox> rankedWindows(const WholeDetector& model, WindowDetector& proposals, ImageView grey,
                                     const PyramidOptions& pyramid) {
  const DetectionPlan plan = detectionPlan(grey.size, model.proposals.params.features.window, pyramid);
  std::vector<WindowHit> hits = proposals.detect(grey, plan, Detail::hits).hits;
  // The leaves are whole steps, so rounding gives exactly the sum that OpenCV has.
  const float mark = passMark(model.proposals.stages.back().threshold);
  for (WindowHit& hit : hits) hit.margin = std::rint((mark + hit.margin) / rankStep) * rankStep;
  std::ranges::sort(hits, [](const WindowHit& first, const WindowHit& second) {
    return first.margin != second.margin ? first.margin > second.margin : first < second;
  });
  std::vector<ScoredBox> windows;
  windows.reserve(hits.size());
  for (const WindowHit& hit : hits) {
    // OpenCV clips its windows too.
    const cv::Rect window = asCvRect(plan.levels[hit.level].boxAt(hit.column, hit.row));
    windows.push_back(
        {scaledAboutCentre(window & cv::Rect({}, asCvSize(grey.size)), 1 / model.margin), hit.margin});
  }
  return windows;
}

}  // namespace cascade
