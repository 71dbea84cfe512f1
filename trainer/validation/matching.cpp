#include "trainer/validation/matching.hpp"

#include <array>
#include <set>

#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"
#include "samples/dataset/boxes.hpp"

namespace cascade {
namespace {

double pixelsIn(Rect box) { return static_cast<double>(box.width) * box.height; }

double sharedPixels(Rect a, Rect b) {
  const int width = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const int height = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  return width > 0 && height > 0 ? static_cast<double>(width) * height : 0;
}

std::vector<ExactBox> exactBoxesOf(const ImageEntry& entry, cv::Size image, bool isNegative,
                                   const std::function<int(const std::string&)>& classOf) {
  if (!entry.annotated && !isNegative) return {{cv::Rect({}, image)}};
  std::vector<ExactBox> boxes;
  // pycocotools counts a box that its file repeats, so only one of a file that was named twice is left out.
  std::set<std::tuple<std::string_view, double, double, double, double>> seen;
  for (const auto& [box, origin, label, relative, ignored] : entry.objects) {
    if (seen.emplace(origin, box.x, box.y, box.width, box.height).second)
      boxes.push_back({exactPixels(box, relative, image), classOf(label), 0, ignored || isNegative});
  }
  return boxes;
}

}  // namespace

Truth Truth::asOneClass() const {
  Truth plain{objects, ignored, {}, {}, exact, imageId};
  for (ExactBox& box : plain.exact) box.label = 0;
  return plain;
}

int placeOfLabel(std::span<const std::string> classes, const std::string& label) {
  const auto found = std::ranges::find(classes, lowerCase(label), lowerCase);
  return found == classes.end() ? anyClass : static_cast<int>(found - classes.begin());
}

cv::Rect2d exactPixels(const cv::Rect2d& box, bool relative, cv::Size image) {
  if (!relative) return box;
  return {box.x * image.width, box.y * image.height, box.width * image.width, box.height * image.height};
}

Truth truthOf(const ImageEntry& entry, cv::Size image, bool isNegative, std::span<const std::string> classes,
              Findings& findings) {
  const auto classOf = [&](const std::string& label) {
    return classes.size() < 2 ? 0 : placeOfLabel(classes, label);
  };
  Truth truth{{}, {}, {}, {}, exactBoxesOf(entry, image, isNegative, classOf), entry.id};
  if (!isNegative) {
    // An image may be listed twice, and no detector could find both copies of a box.
    std::set<std::array<int, 5>> seen;
    for (const auto& [box, origin, label] : trainingBoxes(entry, image, findings)) {
      if (seen.insert({box.x, box.y, box.width, box.height, classOf(label)}).second) {
        truth.objects.push_back(asRect(box));
        truth.classes.push_back(classOf(label));
      } else {
        findings.push_back({Flaw::duplicate, origin});
      }
    }
  }
  for (const Annotation& object : entry.objects) {
    for (const cv::Rect& box : unusedBoxes({"", {}, true, {object}}, image, isNegative)) {
      truth.ignored.push_back(asRect(box));
      truth.ignoredClasses.push_back(classOf(object.label));
    }
  }
  return truth;
}

double overlap(Rect first, Rect second) {
  const double shared = sharedPixels(first, second);
  return shared == 0 ? 0 : shared / (pixelsIn(first) + pixelsIn(second) - shared);
}

bool isIgnored(Rect box, const Truth& truth, double leastOverlap, int label) {
  for (size_t i = 0; i < truth.ignored.size(); ++i) {
    const int its = truth.ignoredClasses.empty() ? anyClass : truth.ignoredClasses[i];
    if ((its == anyClass || its == label) &&
        sharedPixels(box, truth.ignored[i]) >= leastOverlap * pixelsIn(box))
      return true;
  }
  return false;
}

std::vector<int> matchDetections(std::span<const WindowGroup> detections, const Truth& truth,
                                 double leastOverlap) {
  std::vector<bool> taken(truth.objects.size());
  std::vector<int> matches;
  for (const WindowGroup& detection : detections) {
    int best = matchesNothing;
    double most = 0;
    for (int i = 0; i < std::ssize(truth.objects); ++i) {
      if (taken[i] || truth.classOf(i) != detection.label) continue;
      const double share = overlap(detection.box, truth.objects[i]);
      if (share < leastOverlap || share <= most) continue;
      best = i;
      most = share;
    }
    if (best >= 0) taken[best] = true;
    const bool isExcused = best < 0 && isIgnored(detection.box, truth, leastOverlap, detection.label);
    matches.push_back(isExcused ? matchesIgnored : best);
  }
  return matches;
}

}  // namespace cascade
