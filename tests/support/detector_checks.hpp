#pragma once

// What every device's detector must do. The CPU's tests and the GPU's run the same bodies.

#include <filesystem>
#include <opencv2/core/mat.hpp>

#include "trainer/backend/cascade_engines.hpp"

namespace cascade::test {

/// The cascades of Debian's opencv-data. Skips the test if they are not there.
std::vector<std::filesystem::path> shippedCascades();
std::filesystem::path shippedCascade(const std::string& stem);

/// With random models, images and options, its windows, groups and depths are OpenCV's.
void checkDetectorOnRandomModels(const CascadeEngines& engines, int rounds);

/// The same with each of OpenCV's cascades, whole and cut to its first stages.
void checkDetectorOnShippedModels(const CascadeEngines& engines, const std::vector<cv::Mat>& images);
std::vector<cv::Mat> drawnImages();
std::vector<cv::Mat> photographs();

/// Threads that share detectors, or each have their own, get the results of a single thread.
void checkDetectorOnThreads(const CascadeEngines& engines);

}  // namespace cascade::test
