#pragma once

// OpenCV's objdetect brings many libraries with it, which would slow every start. So the two things that the
// library needs of it live in a module that is loaded on demand.

#include <functional>
#include <opencv2/core/mat.hpp>

namespace cascade {

/// The SVM weights of one of OpenCV's two people detectors.
extern "C" void cascadePeopleWeights(bool daimler, std::vector<float>& weights);

using StockDetection = std::function<void(const cv::Mat& image, double scale, cv::Size least, cv::Size most)>;
/// Gives OpenCV's own detection with the cascade in `file`, to be timed. Empty if OpenCV cannot load it.
extern "C" void cascadeStockDetection(const char* file, StockDetection& detect);

}  // namespace cascade
