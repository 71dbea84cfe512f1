#include "samples/window_choice.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "samples/boxes.hpp"

namespace cascade {
namespace {

constexpr size_t mostLookedAt = 300;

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

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

Size windowForObjects(const ImageSet& set, Size given) {
  std::vector<const ImageEntry*> entries;
  for (const ImageEntry& entry : set.entries) {
    if (!entry.file.empty() && (!entry.annotated || !entry.objects.empty())) entries.push_back(&entry);
  }
  std::vector<std::vector<PlacedBox>> boxes(std::min(entries.size(), mostLookedAt));
  tbb::parallel_for(size_t{0}, boxes.size(), [&](size_t i) {
    const ImageEntry& entry = *entries[i * entries.size() / boxes.size()];
    Findings reportedLater;
    const cv::Mat image = decodeEntry(entry, reportedLater);
    if (!image.empty()) boxes[i] = trainingBoxes(entry, image.size(), reportedLater);
  });
  std::vector<double> aspects;
  std::vector<double> areas;
  for (const std::vector<PlacedBox>& ofImage : boxes) {
    for (const auto& [box, origin] : ofImage) {
      aspects.push_back(1.0 * box.width / box.height);
      areas.push_back(box.area());
    }
  }
  constexpr double usualArea = 24 * 24;
  const double aspect = aspects.empty() ? 1 : std::clamp(medianOf(aspects), 1 / 8.0, 8.0);
  const double area = areas.empty() ? usualArea : std::clamp(medianOf(areas), usualArea / 4, usualArea);
  const auto side = [](double length) { return std::max(3, cvRound(length)); };
  if (given.width == 0)
    given.width = side(given.height == 0 ? std::sqrt(area * aspect) : given.height * aspect);
  if (given.height == 0) given.height = side(given.width / aspect);
  return given;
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
