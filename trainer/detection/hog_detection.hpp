#pragma once

#include "features/image_features.hpp"
#include "features/opencv_view.hpp"
#include "samples/windows/detection_plan.hpp"
#include "trainer/detection/grouping.hpp"

namespace cascade {

inline HogSearch withPyramid(HogSearch search, const PyramidOptions& pyramid) {
  search.scale = pyramid.scaleFactor;
  search.minSize = {pyramid.minSize.width, pyramid.minSize.height};
  search.maxSize = {pyramid.maxSize.width, pyramid.maxSize.height};
  return search;
}

/// The best first.
inline std::vector<Detection> detectWithHog(Hog& hog, const cv::Mat& image, const HogSearch& search) {
  const std::vector<HogDetection> found = hog.detect({image}, search).front();
  std::vector<Detection> detections(found.size());
  std::ranges::transform(found, detections.begin(), [](const HogDetection& each) {
    return Detection{asRect(each.box), each.windows, 0, each.score};
  });
  std::ranges::stable_sort(detections, std::greater(), &Detection::score);
  return detections;
}

}  // namespace cascade
