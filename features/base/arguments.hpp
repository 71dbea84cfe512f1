#pragma once

// Checks on what callers pass to the public interface.

#include <fmt/format.h>

#include <opencv2/core/mat.hpp>
#include <stdexcept>

#include "features/base/input_limits.hpp"

namespace cascade {

template <class... Args>
void requireArgument(bool holds, fmt::format_string<Args...> otherwise, Args&&... args) {
  if (!holds) throw std::invalid_argument(fmt::format(otherwise, std::forward<Args>(args)...));
}

/// Within these, positions in an image and its padding fit 32 bits.
inline void requireImages(const std::vector<cv::Mat>& images) {
  for (size_t i = 0; i < images.size(); ++i) {
    const cv::Mat& image = images[i];
    requireArgument(!image.empty() && image.dims == 2, "image {} is empty, or has more than 2 dimensions", i);
    requireArgument(image.total() <= mostImagePixels && std::max(image.cols, image.rows) <= longestImageSide,
                    "image {} is {}x{}; the limits are {} pixels a side and {} in all", i, image.cols,
                    image.rows, longestImageSide, mostImagePixels);
  }
}

}  // namespace cascade
