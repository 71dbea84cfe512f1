#include "samples/windows/picture_labels.hpp"

#include "samples/dataset/boxes.hpp"
#include "samples/windows/object_patch.hpp"

namespace cascade {
namespace {

float overlapOf(cv::Rect2f first, cv::Rect2f second) {
  const float shared = (first & second).area();
  return shared / (first.area() + second.area() - shared);
}

}  // namespace

bool PictureLabels::allowNegative(cv::Rect2f box, Size window, double mostOverlap) const {
  const cv::Size2f shape = cv::Size(window.width, window.height);
  bool isNearMiss = false;
  for (const cv::Rect2f& object : objects) {
    // Positives are cut in the window's shape, which may differ much from the label's.
    const cv::Size2f size = shape * static_cast<float>(scaleToMatch(object.size(), window));
    const cv::Rect2f framed(object.tl() + cv::Point2f(object.size() - size) / 2, size);
    const float overlap = std::max(overlapOf(box, object), overlapOf(box, framed));
    if (overlap > mostOverlap) return false;
    isNearMiss |= overlap > mostOverlap / 4;
  }
  if (!isNearMiss && !(box & unlabelled).empty()) return false;
  return std::ranges::none_of(
      ignored, [&](cv::Rect2f region) { return (box & region).area() > mostOverlap * box.area(); });
}

PictureLabels labelsOf(const ImageEntry& entry, const cv::Mat& image, Size stored) {
  const float scale = static_cast<float>(stored.width) / static_cast<float>(image.cols);
  const auto shrunk = [&](cv::Rect2f box) { return cv::Rect2f(box.tl() * scale, box.size() * scale); };
  PictureLabels labels;
  labels.source = sourceHashOf(image);
  if (entry.partlyLabelled) labels.unlabelled = cv::Rect(0, 0, stored.width, stored.height);
  Findings reportedWithPositives;
  for (const auto& [box, origin, label] : trainingBoxes(entry, image.size(), reportedWithPositives)) {
    // An image may be listed twice.
    if (std::ranges::count(labels.objects, shrunk(box)) > 0) continue;
    labels.objects.push_back(shrunk(box));
    labels.classes.push_back(label);
  }
  std::ranges::transform(unusedBoxes(entry, image.size(), false), std::back_inserter(labels.ignored), shrunk);
  return labels;
}

}  // namespace cascade
