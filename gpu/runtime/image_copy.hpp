#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

namespace cascade {

/// A copy to be made between two images of the same size and type.
struct ImageCopy {
  cv::Mat source;
  cv::Mat target;

  size_t rowBytes() const { return source.cols * source.elemSize(); }
  size_t bytes() const { return source.rows * rowBytes(); }
};

/// Makes copies within host memory.
void copyOnAllCores(std::span<const ImageCopy> copies);

}  // namespace cascade
