#pragma once

// Random numbers are drawn on one thread, in opencv_createsamples's order, and the pixels are made on all.

#include <functional>
#include <opencv2/core.hpp>
#include <optional>

#include "samples/distortion/cutout.hpp"
#include "samples/io/output_guard.hpp"
#include "samples/windows/window_set.hpp"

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

struct SampleRequest {
  Size window{24, 24};
  int count = 1000;
  int seed = 12345;
  DistortionParams distortion;
};

/// The objects take turns. Without `backdrops` the background is flat.
WindowSet makeDistortedSamples(const std::vector<Cutout>& objects, Backdrops* backdrops,
                               const SampleRequest& request);

/// How large pasted objects are, in windows.
struct ScaleRange {
  double least = 1;
  double most = -1;  ///< if negative, 0.7 of what the first background holds
};

/// Writes JPEG pictures with one object each, at most one for each background, and beside them `infoFile`,
/// which lists them. Returns their number. It replaces no picture, since another list may name it, and
/// after a failure it leaves none of the new ones.
size_t makeTestPictures(const std::vector<Cutout>& objects, Backdrops& backdrops,
                        const SampleRequest& request, ScaleRange scales, const OutputFile& infoFile);

}  // namespace cascade
