#include "trainer/training/whole/object_classes.hpp"

#include <opencv2/imgproc.hpp>

#include "features/base/errors.hpp"
#include "features/base/text.hpp"
#include "trainer/refiner/scored_boxes.hpp"

namespace cascade {
namespace {

/// The object in a few pixels, of one mean and deviation. Integers make it alike on all machines.
cv::Mat1b thumbnailOf(const ObjectPatch& object) {
  constexpr int side = 12;
  cv::Mat1b small;
  cv::resize(object.pixelsInBox(), small, {4 * side, 4 * side}, 0, 0, cv::INTER_LINEAR_EXACT);
  cv::resize(small, small, {side, side}, 0, 0, cv::INTER_AREA);
  const double mean = cv::sum(small)[0] / (side * side);
  const double deviation = std::sqrt(cv::norm(small, cv::NORM_L2SQR) / (side * side) - mean * mean + 1);
  for (uint8_t& pixel : small) pixel = cv::saturate_cast<uint8_t>(128 + 40 * (pixel - mean) / deviation);
  return small;
}

}  // namespace

void requireFittingLabels(std::span<const ObjectPatch> objects, std::span<const std::string> chosen,
                          const Log& log) {
  const ObjectClasses classes(objects);
  if (classes.mergesLabels() && chosen.empty()) {
    throw UsageError(
        "some objects have no label, and the others have several. Label them all, or choose with `classes`");
  }
  if (classes.mergesLabels())
    return log.warn("some objects have no label, so all the chosen classes count as one");
  if (classes.names().size() > mostClasses) {
    throw UsageError("the boxes have {} labels, and a detector takes up to {}. Choose with `classes`",
                     classes.names().size(), mostClasses);
  }
}

ObjectClasses::ObjectClasses(std::span<const ObjectPatch> objects) {
  std::map<std::string, std::string> spellings;
  for (const ObjectPatch& object : objects) spellings.try_emplace(lowerCase(object.label), object.label);
  mergesLabels_ = spellings.erase("") > 0 && spellings.size() > 1;
  if (mergesLabels_) spellings.clear();
  for (const auto& [key, spelling] : spellings) {
    numbers_[key] = static_cast<int>(names_.size());
    names_.push_back(spelling);
  }
  if (names_.empty()) names_.emplace_back("object");
}

int ObjectClasses::numberOf(const std::string& label) const {
  const auto found = numbers_.find(lowerCase(label));
  return found == numbers_.end() ? 0 : found->second;
}

std::vector<ObjectPatch> withClassesEvened(std::span<const ObjectPatch> objects,
                                           const ObjectClasses& classes) {
  std::vector<double> counts(classes.names().size());
  for (const ObjectPatch& object : objects) ++counts[classes.numberOf(object.label)];
  std::vector<ObjectPatch> evened;
  for (const ObjectPatch& object : objects) {
    const double rarity = std::ranges::max(counts) / counts[classes.numberOf(object.label)];
    evened.insert(evened.end(), cvRound(std::sqrt(rarity)), object);
  }
  return evened;
}

PyramidOptions sizesToSearch(std::span<const ObjectPatch> objects, const ObjectClasses& classes, Size window,
                             double margin) {
  std::vector<std::vector<double>> scales(classes.names().size());
  for (const ObjectPatch& object : objects)
    scales[classes.numberOf(object.label)].push_back(margin * scaleToMatch(object.labelled, window));
  double least = HUGE_VAL;
  double most = 1;
  for (std::vector<double>& ofClass : scales) {
    std::ranges::sort(ofClass);
    const size_t strays = ofClass.size() / 100;
    least = std::min(least, ofClass[strays]);
    most = std::max(most, ofClass[ofClass.size() - 1 - strays]);
  }
  const auto windowTimes = [&](double scale) {
    return Size{cvRound(scale * window.width), cvRound(scale * window.height)};
  };
  // Large windows are few, so room above costs little.
  return {.minSize = windowTimes(std::max(1.0, least / 1.3)), .maxSize = windowTimes(most * 1.6)};
}

double overlapOfNeighbours(const ImageStore& pictures) {
  std::vector<double> overlaps;
  for (const ImageStore::Background& picture : pictures.backgrounds()) {
    for (const cv::Rect2f& object : picture.labels.objects) {
      double& most = overlaps.emplace_back(0);
      for (const cv::Rect2f& other : picture.labels.objects) {
        if (&other != &object) most = std::max(most, overlapOfBoxes(object, other));
      }
    }
  }
  std::ranges::sort(overlaps, std::greater());
  const double crowded = overlaps.empty() ? 0 : overlaps[overlaps.size() / 50];
  return std::round(100 * std::clamp(crowded + 0.1, 0.25, 0.6)) / 100;
}

bool pointAnyWay(std::span<const ObjectPatch> objects) {
  const size_t count = std::min<size_t>(objects.size(), 300);
  const auto objectAt = [&](size_t i) -> const ObjectPatch& { return objects[i * objects.size() / count]; };
  std::vector<cv::Mat1b> thumbnails(count);
  for (size_t i = 0; i < count; ++i) thumbnails[i] = thumbnailOf(objectAt(i));
  size_t nearerTurned = 0;
  for (size_t i = 0; i < count; ++i) {
    // Objects of one picture, or of the frames around it, may be alike in every way.
    const auto nearestTo = [&](const cv::Mat1b& thumbnail) {
      double least = HUGE_VAL;
      for (size_t k = 0; k < count; ++k) {
        if (objectAt(k).source != objectAt(i).source && std::max(i, k) - std::min(i, k) > count / 20)
          least = std::min(least, cv::norm(thumbnail, thumbnails[k], cv::NORM_L2SQR));
      }
      return least;
    };
    cv::Mat1b turned;
    cv::rotate(thumbnails[i], turned, cv::ROTATE_90_CLOCKWISE);
    if (nearestTo(turned) < nearestTo(thumbnails[i])) ++nearerTurned;
  }
  // Without an upright it would be half.
  return 4 * nearerTurned > count;
}

}  // namespace cascade
