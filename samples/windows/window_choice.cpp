#include "samples/windows/window_choice.hpp"

#include <tbb/parallel_for.h>

#include <map>

#include "features/base/median.hpp"
#include "features/base/text.hpp"
#include "samples/dataset/boxes.hpp"

namespace cascade {
namespace {

constexpr size_t mostLookedAt = 300;
/// One object in so many counts as small.
constexpr size_t smallOneIn = 20;

/// The mean difference between a pixel and the one that lies below it if rows have this length.
double rowMismatch(const WindowSet& samples, size_t width) {
  const size_t area = samples.window().area();
  double sum = 0;
  double count = 0;
  for (size_t i = 0; i < samples.size(); i += divideUp(samples.size(), mostLookedAt)) {
    for (size_t at = width; at < area; ++at, ++count)
      sum += std::abs(samples[i][at] - samples[i][at - width]);
  }
  return count == 0 ? HUGE_VAL : sum / count;
}

/// A measure of each object, by its label in lower case.
using ByClass = std::map<std::string, std::vector<double>>;

/// That of the small objects, which come first in `order`: of all, or of a class whose objects are smaller.
double ofSmallObjects(ByClass classes, const auto& order) {
  // Fewer may be slips of the mouse.
  constexpr size_t fewestOfAClass = 5;
  const auto ofSmall = [&](std::vector<double>& values) {
    std::ranges::sort(values, order);
    return values[values.size() / smallOneIn];
  };
  std::vector<double> all;
  std::vector<double> candidates;
  for (auto& [label, values] : classes) {
    all.insert(all.end(), values.begin(), values.end());
    if (values.size() >= fewestOfAClass) candidates.push_back(ofSmall(values));
  }
  candidates.push_back(ofSmall(all));
  return std::ranges::min(candidates, order);
}

/// The boxes in an even sample of a set's images.
struct BoxSample {
  explicit BoxSample(const ImageSet& set) {
    std::vector<const ImageEntry*> entries;
    for (const ImageEntry& entry : set.entries) {
      if (!entry.file.empty() && (!entry.annotated || !entry.objects.empty())) entries.push_back(&entry);
    }
    std::vector<std::pair<cv::Size, std::vector<PlacedBox>>> images(std::min(entries.size(), mostLookedAt));
    tbb::parallel_for(size_t{0}, images.size(), [&](size_t i) {
      const ImageEntry& entry = *entries[i * entries.size() / images.size()];
      Findings reportedLater;
      const cv::Mat image = decodeEntry(entry, reportedLater);
      if (!image.empty()) images[i] = {image.size(), trainingBoxes(entry, image.size(), reportedLater)};
    });
    for (const auto& [size, boxes] : images) {
      for (const auto& [box, origin, label] : boxes) {
        aspects.push_back(std::clamp(1.0 * box.width / box.height, 1 / longestAspect, longestAspect));
        areas.push_back(box.area());
        if (fillsPicture(box.size(), size)) continue;
        areasInScenes[lowerCase(label)].push_back(box.area());
        ++inScenes;
      }
    }
  }

  static constexpr double longestAspect = 8;
  std::vector<double> aspects;
  std::vector<double> areas;
  ByClass areasInScenes;  ///< without those of crops
  size_t inScenes = 0;
};

double usualAreaFor(const BoxSample& boxes) {
  constexpr double usual = 24 * 24;
  return boxes.areas.empty() ? usual : std::clamp(medianOf(boxes.areas), usual / 4, usual);
}

/// OpenCV finds nothing much smaller than the window, and looks four times as densely at what is twice its
/// size. So the window is half as large as the small objects, unless that leaves too few pixels to tell them
/// by.
double areaToFind(const ByClass& areas) {
  const double smallSide = std::sqrt(ofSmallObjects(areas, std::less()));
  const double leastSide = std::clamp(1.25 * smallSide, 10.0, 16.0);
  const double side = std::clamp(smallSide * 0.5, leastSide, 36.0);
  return side * side;
}

/// The average aspect ratio, much like a geometric mean. Unlike the median, it overlaps two common shapes.
double middleAspect(const std::vector<double>& aspects) {
  double widths = 0;
  double heights = 0;
  for (const double aspect : aspects) {
    widths += std::sqrt(aspect);
    heights += 1 / std::sqrt(aspect);
  }
  return widths / heights;
}

Size completed(Size given, double area, double aspect) {
  const auto side = [](double length) { return std::max(3, cvRound(length)); };
  if (given.width == 0)
    given.width = side(given.height == 0 ? std::sqrt(area * aspect) : given.height * aspect);
  if (given.height == 0) given.height = side(given.width / aspect);
  return given;
}

}  // namespace

Size windowForObjects(const ImageSet& set, Size given) {
  const BoxSample boxes(set);
  return completed(given, usualAreaFor(boxes), boxes.aspects.empty() ? 1 : medianOf(boxes.aspects));
}

Size windowToFindObjects(const ImageSet& set, Size given) {
  const BoxSample boxes(set);
  const bool knowsSizes = 2 * boxes.inScenes > boxes.areas.size();
  return completed(given, knowsSizes ? areaToFind(boxes.areasInScenes) : usualAreaFor(boxes),
                   boxes.aspects.empty() ? 1 : middleAspect(boxes.aspects));
}

int usefulPictureSide(std::span<const ObjectPatch> objects, Size window) {
  ByClass sides;
  for (const ObjectPatch& object : objects) {
    sides[lowerCase(object.label)].push_back(3 * std::max(object.image.width, object.image.height) /
                                             scaleToMatch(object.labelled, window));
  }
  // Smaller pictures are quick to search as they are.
  constexpr int least = 640;
  return std::max(least, cvCeil(ofSmallObjects(sides, std::greater())));
}

std::vector<Size> shapesWithArea(size_t area) {
  constexpr size_t longestAspect = 8;
  std::vector<Size> shapes;
  for (size_t width = 1; width * width <= longestAspect * area; ++width) {
    const size_t height = area / width;
    if (width * height == area && height <= longestAspect * width)
      shapes.push_back({static_cast<int>(width), static_cast<int>(height)});
  }
  return shapes;
}

Size likeliestShape(const WindowSet& samples) {
  const std::vector<Size> shapes = shapesWithArea(samples.window().area());
  if (shapes.empty()) return samples.window();
  return std::ranges::min(shapes, {}, [&](Size shape) { return rowMismatch(samples, shape.width); });
}

bool seemsSwapped(const WindowSet& samples) {
  return rowMismatch(samples, samples.window().height) < 0.8 * rowMismatch(samples, samples.window().width);
}

}  // namespace cascade
