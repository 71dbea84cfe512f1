#pragma once

#include <opencv2/core/mat.hpp>

#include "features/resize.hpp"

namespace cascade {

/// Shares the pixels. cv::Mat has no read-only form, so the caller must keep to what it may do with them.
inline cv::Mat asMat(ImageView image) {
  return {image.size.height, image.size.width, CV_8UC1, const_cast<uint8_t*>(image.pixels)};
}

/// `image` must be continuous 8-bit grey.
inline ImageView asView(const cv::Mat& image) { return {image.data, {image.cols, image.rows}}; }

inline cv::Rect asCvRect(Rect box) { return {box.x, box.y, box.width, box.height}; }
inline Rect asRect(cv::Rect box) { return {box.x, box.y, box.width, box.height}; }

}  // namespace cascade
