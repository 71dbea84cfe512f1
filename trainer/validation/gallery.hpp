#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "features/base/geometry.hpp"

namespace cascade {

struct GalleryItem {
  double rank = 0;  ///< the highest are kept
  std::string image;
  std::string caption;
  Rect box;
  cv::Mat thumbnail = {};
};

/// The few most telling of any number of boxes. Among equals the earlier stay.
class Gallery {
 public:
  static constexpr size_t capacity = 40;

  Gallery() = default;
  /// Cuts the thumbnails from `pixels`.
  Gallery(std::vector<GalleryItem> items, const cv::Mat& pixels);

  void add(const Gallery& other);
  const std::vector<GalleryItem>& items() const { return items_; }

 private:
  void trim();

  std::vector<GalleryItem> items_;
};

/// The mean of some boxes' pixels, each resized to the window.
class MeanImage {
 public:
  void add(const cv::Mat& grey, Rect box, Size window);
  void add(const MeanImage& other);
  /// With its contrast stretched. Empty if there was no box.
  cv::Mat picture() const;

 private:
  cv::Mat1d sums_;
};

}  // namespace cascade
