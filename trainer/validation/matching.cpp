#include "trainer/validation/matching.hpp"

#include <array>
#include <set>

#include "features/base/opencv_view.hpp"
#include "samples/dataset/boxes.hpp"

namespace cascade {
namespace {

double pixelsIn(Rect box) { return static_cast<double>(box.width) * box.height; }

double sharedPixels(Rect a, Rect b) {
  const int width = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const int height = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  return width > 0 && height > 0 ? static_cast<double>(width) * height : 0;
}

}  // namespace

Truth truthOf(const ImageEntry& entry, cv::Size image, bool isNegative, Findings& findings) {
  Truth truth;
  if (!isNegative) {
    // An image may be listed twice, and no detector could find both copies of a box.
    std::set<std::array<int, 4>> seen;
    for (const auto& [box, origin, label] : trainingBoxes(entry, image, findings)) {
      if (seen.insert({box.x, box.y, box.width, box.height}).second) {
        truth.objects.push_back(asRect(box));
      } else {
        findings.push_back({Flaw::duplicate, origin});
      }
    }
  }
  for (const cv::Rect& box : unusedBoxes(entry, image, isNegative)) truth.ignored.push_back(asRect(box));
  return truth;
}

double overlap(Rect first, Rect second) {
  const double shared = sharedPixels(first, second);
  return shared == 0 ? 0 : shared / (pixelsIn(first) + pixelsIn(second) - shared);
}

bool isIgnored(Rect box, const Truth& truth, double leastOverlap) {
  return std::ranges::any_of(
      truth.ignored, [&](Rect other) { return sharedPixels(box, other) >= leastOverlap * pixelsIn(box); });
}

std::vector<int> matchDetections(std::span<const WindowGroup> detections, const Truth& truth,
                                 double leastOverlap) {
  std::vector<bool> taken(truth.objects.size());
  std::vector<int> matches;
  for (const WindowGroup& detection : detections) {
    int best = matchesNothing;
    double most = 0;
    for (int i = 0; i < std::ssize(truth.objects); ++i) {
      const double share = taken[i] ? 0 : overlap(detection.box, truth.objects[i]);
      if (share < leastOverlap || share <= most) continue;
      best = i;
      most = share;
    }
    if (best >= 0) taken[best] = true;
    matches.push_back(best < 0 && isIgnored(detection.box, truth, leastOverlap) ? matchesIgnored : best);
  }
  return matches;
}

}  // namespace cascade
