#include "trainer/validation/coco_precision.hpp"

#include <numeric>

#include "features/base/opencv_view.hpp"
#include "features/base/text.hpp"

namespace cascade {
namespace {

constexpr int cocoOverlapCount = 10;
constexpr int cocoRecallCount = 101;
/// Of one class in one image.
constexpr size_t mostCocoDetections = 100;

using ByOverlap = std::array<double, cocoOverlapCount>;

/// With the rounding of numpy.linspace, which decides an overlap or a recall that lies just at a step.
double evenStep(double first, double last, int count, int number) {
  return number == count - 1 ? last : number * ((last - first) / (count - 1)) + first;
}

/// Of a crowd, it is the share of the detection that lies in it.
double cocoOverlap(const cv::Rect2d& found, const ExactBox& truth) {
  const double width = std::min(found.br().x, truth.box.br().x) - std::max(found.x, truth.box.x);
  const double height = std::min(found.br().y, truth.box.br().y) - std::max(found.y, truth.box.y);
  if (width <= 0 || height <= 0) return 0;
  const double shared = width * height;
  return shared / (truth.isCrowd ? found.area() : found.area() + truth.box.area() - shared);
}

enum class CocoVerdict : uint8_t { wrong, right, ignored };

struct CocoDetection {
  double score = 0;
  std::array<CocoVerdict, cocoOverlapCount> verdicts = {};
};

/// Appends the image's detections of one class, and returns how many objects it has of that class.
size_t judgeCocoImage(const CocoImage& image, int label, std::vector<CocoDetection>& judged) {
  std::vector<ExactBox> truth;
  std::vector<ExactBox> found;
  std::ranges::copy_if(image.truth, std::back_inserter(truth),
                       [&](const ExactBox& box) { return box.label == label || box.label == anyClass; });
  std::ranges::copy_if(image.detections, std::back_inserter(found),
                       [&](const ExactBox& box) { return box.label == label; });
  std::ranges::stable_sort(found, std::greater(), &ExactBox::score);
  found.resize(std::min(found.size(), mostCocoDetections));

  std::vector<std::array<bool, cocoOverlapCount>> taken(truth.size());
  std::vector<double> overlaps(truth.size());
  for (const ExactBox& detection : found) {
    std::ranges::transform(truth, overlaps.begin(),
                           [&](const ExactBox& object) { return cocoOverlap(detection.box, object); });
    judged.push_back({detection.score});
    for (int step = 0; step < cocoOverlapCount; ++step) {
      const double least = evenStep(0.5, 0.95, cocoOverlapCount, step);
      std::optional<size_t> best;
      bool inCrowd = false;
      for (size_t i = 0; i < truth.size(); ++i) {
        if (overlaps[i] < least || taken[i][step]) continue;
        inCrowd |= truth[i].isCrowd;
        // Among equals, the last.
        if (!truth[i].isCrowd && (!best || overlaps[i] >= overlaps[*best])) best = i;
      }
      if (best) taken[*best][step] = true;
      using enum CocoVerdict;
      judged.back().verdicts[step] = best ? right : (inCrowd ? ignored : wrong);
    }
  }
  return std::ranges::count(truth, false, &ExactBox::isCrowd);
}

/// The mean, over 101 recalls, of the best precision at that recall or a higher one.
double sampledPrecision(std::span<const CocoDetection> ranked, int step, size_t objectCount) {
  std::vector<double> precisions;  // at each hit
  double counted = 0;
  for (const CocoDetection& detection : ranked) {
    if (detection.verdicts[step] != CocoVerdict::ignored) ++counted;
    if (detection.verdicts[step] == CocoVerdict::right)
      precisions.push_back(static_cast<double>(precisions.size() + 1) / counted);
  }
  for (size_t i = precisions.size(); i-- > 1;) precisions[i - 1] = std::max(precisions[i - 1], precisions[i]);
  double sum = 0;
  size_t hits = 1;
  for (int i = 0; i < cocoRecallCount; ++i) {
    while (static_cast<double>(hits) / static_cast<double>(objectCount) < evenStep(0, 1, cocoRecallCount, i))
      ++hits;
    if (hits <= precisions.size()) sum += precisions[hits - 1];
  }
  return sum / cocoRecallCount;
}

void sortById(std::vector<CocoImage>& images) {
  const bool areNumbers = std::ranges::all_of(
      images, [](const CocoImage& image) { return image.id.empty() || numberIn(image.id).has_value(); });
  std::ranges::stable_sort(images, {}, [&](const CocoImage& image) {
    return std::tuple(image.id.empty(), areNumbers ? numberIn(image.id).value_or(0) : 0,
                      std::string_view(image.id));
  });
}

}  // namespace

std::vector<CocoImage> cocoImagesOf(std::span<const ImageResult> images) {
  std::vector<CocoImage> coco;
  for (const auto& [truth, detections] : images) {
    coco.push_back({truth.exact, {}, truth.imageId});
    for (const WindowGroup& found : detections)
      coco.back().detections.push_back({asCvRect(found.box), found.label, found.score()});
  }
  return coco;
}

CocoPrecision cocoPrecision(std::vector<CocoImage> images, size_t classCount) {
  sortById(images);
  CocoPrecision precision{.ofClass = std::vector<double>(classCount)};
  ByOverlap sums{};
  int classesWithObjects = 0;
  for (size_t label = 0; label < classCount; ++label) {
    std::vector<CocoDetection> ranked;
    size_t objectCount = 0;
    for (const CocoImage& image : images)
      objectCount += judgeCocoImage(image, static_cast<int>(label), ranked);
    if (objectCount == 0) continue;
    ++classesWithObjects;
    std::ranges::stable_sort(ranked, std::greater(), &CocoDetection::score);
    for (int step = 0; step < cocoOverlapCount; ++step) {
      const double atStep = sampledPrecision(ranked, step, objectCount);
      sums[step] += atStep;
      precision.ofClass[label] += atStep;
    }
    precision.ofClass[label] /= cocoOverlapCount;
  }
  for (double& sum : sums) sum /= std::max(1, classesWithObjects);
  precision.mean = std::accumulate(sums.begin(), sums.end(), 0.0) / cocoOverlapCount;
  precision.atHalf = sums[0];
  precision.atThreeQuarters = sums[5];
  return precision;
}

}  // namespace cascade
