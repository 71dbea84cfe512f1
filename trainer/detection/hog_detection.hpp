#pragma once

#include "features/base/basic_features.hpp"
#include "features/base/opencv_view.hpp"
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
inline std::vector<WindowGroup> detectWithHog(BasicHog& hog, const cv::Mat& image, const HogSearch& search) {
  const std::vector<HogDetection> found = hog.detect({image}, search).front();
  std::vector<WindowGroup> detections(found.size());
  std::ranges::transform(found, detections.begin(), [](const HogDetection& each) {
    return WindowGroup{asRect(each.box), each.windows, 0, each.score};
  });
  std::ranges::stable_sort(detections, std::greater(), &WindowGroup::score);
  return detections;
}

}  // namespace cascade
