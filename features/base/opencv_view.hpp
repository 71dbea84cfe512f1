#pragma once

#include <opencv2/core/mat.hpp>

#include "features/base/raster.hpp"

namespace cascade {

/// Shares the pixels. cv::Mat has no read-only form, so the caller must keep to what it may do with them.
inline cv::Mat asMat(ImageView image) {
  return {image.size.height, image.size.width, CV_8UC1, const_cast<uint8_t*>(image.pixels)};
}

/// `image` must be continuous 8-bit grey.
inline ImageView asView(const cv::Mat& image) { return {image.data, {image.cols, image.rows}}; }

inline cv::Rect asCvRect(Rect box) { return {box.x, box.y, box.width, box.height}; }
inline Rect asRect(cv::Rect box) { return {box.x, box.y, box.width, box.height}; }
inline cv::Size asCvSize(Size size) { return {size.width, size.height}; }
inline Size asSize(cv::Size size) { return {size.width, size.height}; }

inline Raster asRaster(const cv::Mat& image) {
  return {image.data, image.step, asSize(image.size()), image.channels()};
}

struct Surrounded {
  cv::Mat pixels;
  cv::Point corner;  ///< of the view, in `pixels`
};

/// A view with as much of its parent as lies within `reach`. It reads no pixel.
inline Surrounded withSurroundings(const cv::Mat& view, cv::Size reach) {
  if (!view.isSubmatrix()) return {view, {}};
  cv::Size parent;
  cv::Point offset;
  view.locateROI(parent, offset);
  cv::Mat grown = view;
  grown.adjustROI(reach.height, reach.height, reach.width, reach.width);
  return {grown, {std::min(offset.x, reach.width), std::min(offset.y, reach.height)}};
}

}  // namespace cascade
