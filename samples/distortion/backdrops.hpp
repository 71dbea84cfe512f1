#pragma once

#include <functional>
#include <opencv2/core.hpp>

#include "samples/dataset/image_set.hpp"

namespace cascade {

/// Backgrounds picked at random, and decoded only then.
class Backdrops {
 public:
  /// `onPick` is told each file that is tried.
  Backdrops(ImageSet set, int longestSide, std::function<void(const ImageEntry&)> onPick);

  /// Skips those that are unreadable or do not hold `least`. Throws if all are such. The pixels are the
  /// caller's.
  cv::Mat pick(Size least, cv::RNG& random);

  size_t size() const { return set_.entries.size(); }
  const Findings& findings() const { return set_.findings; }

 private:
  cv::Mat largestBackground(const ImageEntry& entry, Size least);

  ImageSet set_;
  int longestSide_;
  std::function<void(const ImageEntry&)> onPick_;
  std::vector<bool> useless_;
  size_t uselessCount_ = 0;
};

}  // namespace cascade
