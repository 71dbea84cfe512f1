#pragma once

// Made-up data for the demo and the tutorial: road signs of three classes among clutter, in colour.

#include <opencv2/core.hpp>
#include <string_view>
#include <vector>

namespace cascade {

struct Street {
  struct Sign {
    std::string_view label;
    cv::Rect box;
  };

  cv::Mat image;
  std::vector<Sign> signs;
};

/// Each sign gets a column of the picture, which must be at least 96 pixels wide and high.
Street drawStreet(cv::Size size, int signCount, cv::RNG& random);

}  // namespace cascade
