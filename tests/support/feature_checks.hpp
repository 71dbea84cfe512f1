#pragma once

// HOG, SURF and filters against OpenCV, on any device.

#include <functional>
#include <opencv2/core.hpp>

#include "features/filter/filter_engine.hpp"
#include "gpu/interface/image_features.hpp"

namespace cascade::test {

/// Clutter with channels that often tie.
cv::Mat clutterIn(int channels, cv::Size size, cv::RNG& random);

/// A frame of OpenCV's vtest.avi, from the folder of real data.
cv::Mat streetFrame(int number);

bool areIdentical(const cv::Mat& first, const cv::Mat& second);

void checkHogDescriptors(const Device& device, int rounds);
void checkHogDetection(const Device& device, int rounds);
void checkHogOnStreet(const Device& device);

/// Skips the test in a build without it.
void requireSurf();
void checkSurfOnRecords(const Device& device);
/// Batches, views, masks and keypoint counts, against the CPU one image at a time.
void checkSurfBatches(const Device& device, int rounds);
/// Windows of all sizes, over the border and close to an axis, against one sample after another in f64.
void checkSurfWindows(const Device& device, float largestKeypoint);

/// It gets one kernel, or the two of a separable filter.
using FilterUnderTest = std::function<std::vector<cv::Mat>(
    const std::vector<cv::Mat>& kernels, const FilterOptions&, const std::vector<cv::Mat>& images)>;
FilterUnderTest filterOn(const Device& device, Memory ofResults = Memory::host);
/// `extraSide` enlarges every image.
void checkFilters(const FilterUnderTest& filter, int rounds, int extraSide = 0);
/// 3×3 filters between views of 8U images that lie on the device, at every alignment. The views have
/// at least so many samples.
void checkFiltersOnViews(const Device& device, int rounds, int samples);

/// Results that stay on the device feed the next call, and are reused.
void checkChainOnDevice(const Device& device);

}  // namespace cascade::test
