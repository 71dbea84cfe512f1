#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

namespace cascade {

/// Both have one size and type.
struct ImageCopy {
  cv::Mat source;
  cv::Mat target;

  size_t rowBytes() const { return source.cols * source.elemSize(); }
  size_t bytes() const { return source.rows * rowBytes(); }
};

/// Within host memory.
void copyOnAllCores(std::span<const ImageCopy> copies);

}  // namespace cascade
