#pragma once

// Whether two images are, in part, one picture.

#include <optional>

#include "features/base/basic_features.hpp"

namespace cascade {

SurfOptions surfForCopies();

/// What is kept of an image to compare it by.
struct ImagePrint {
  ImagePrint() = default;
  /// `surf` has the options above.
  ImagePrint(const cv::Mat& grey, BasicSurf& surf);

  /// False for an image too plain to match anything.
  bool isUsable() const;

  cv::Mat sketch;                   ///< the image, small
  std::vector<cv::Point2f> points;  ///< in the sketch
  cv::Mat descriptors;
};

struct CopyMatch {
  int keypoints = 0;       ///< that agree on one affine map
  double share = 0;        ///< of the first image, that the second shows too
  double correlation = 0;  ///< of their detail there, in the median tile
};

std::optional<CopyMatch> matchCopies(const ImagePrint& first, const ImagePrint& second);

}  // namespace cascade
