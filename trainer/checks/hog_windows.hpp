#pragma once

// Boxes and objects as single windows for HOG. Training and judging both cut them here, so they are alike.

#include "features/base/basic_features.hpp"
#include "samples/augmentation/variation.hpp"

namespace cascade {

/// The same object in a box of the window's shape, which holds its old box.
ObjectPatch reshapedFor(ObjectPatch object, Size window);

WindowSet windowsAt(const cv::Mat& grey, std::span<const Rect> boxes, Size window);

/// A row for each window.
cv::Mat describeWindows(BasicHog& hog, const WindowSet& windows);

}  // namespace cascade
