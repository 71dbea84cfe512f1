#pragma once

#include "features/base/basic_features.hpp"
#include "samples/augmentation/variation.hpp"
#include "trainer/checks/check_context.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// A window of about the cascade's size, so that both find the same objects, with about 36 cells.
HogModel hogGeometryFor(Size cascadeWindow);

/// Fits HOG and a linear SVM to the positives and negatives of `sources`. The false alarms of the context's
/// models, and its own, are among its negatives.
HogModel trainHog(const TrainingSettings& sources, const CheckContext& context);

/// The weights, and then the bias, that part the CV_32F rows of `positives` from those of `negatives`. `cost`
/// is that of a sample on the wrong side of its margin. The result is the same on every run.
std::vector<float> fitLinearSvm(const cv::Mat& positives, const cv::Mat& negatives, double cost);

// Boxes and objects as single windows for HOG. Training and judging both cut them here, so they are alike.

/// The same object in a box of the window's shape, which holds its old box.
ObjectPatch reshapedFor(ObjectPatch object, Size window);

WindowSet windowsAt(const cv::Mat& grey, std::span<const Rect> boxes, Size window);

/// A row for each window.
cv::Mat describeWindows(BasicHog& hog, const WindowSet& windows);

}  // namespace cascade
