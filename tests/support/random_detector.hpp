#pragma once

// Whole detectors that need no training.

#include <opencv2/core.hpp>

#include "trainer/model.hpp"
#include "trainer/model/whole_detector.hpp"

namespace cascade::test {

/// `hidden` gives each hidden layer's kernel, stride and outputs. The outputs vary by about 1.
Network randomNetwork(int side, int channels, const std::vector<std::array<int, 3>>& hidden, int outputs,
                      cv::RNG& random);

/// It finds boxes all over a picture, with scores from 0 to 1, and moves some as far as it may.
WholeDetector randomDetector(int channels, const std::vector<std::string>& labels, cv::RNG& random);

/// With the first stage of the proposals as its cascade.
Model modelWith(const WholeDetector& detector);

}  // namespace cascade::test
