#pragma once

#include <opencv2/core/mat.hpp>
#include <span>
#include <vector>

#include "samples/random.hpp"

namespace cascade {

/// What tells whether two pictures are near-copies: a tiny version, and the image that it was cut from.
class Likeness {
 public:
  Likeness() = default;
  Likeness(const cv::Mat& pixels, uint64_t source);

  /// True for parts of one image, and for pictures that differ by little more than brightness or mirroring.
  bool isNearCopyOf(const Likeness& other) const;

 private:
  static constexpr int side = 12;
  using Thumbnail = std::array<int16_t, size_t{side} * side>;

  Thumbnail plain_{};  ///< with a mean of 0 and a fixed length
  Thumbnail mirrored_{};
  uint64_t source_ = 0;
};

struct Sides {
  std::vector<size_t> trained;
  std::vector<size_t> heldOut;
};

/// Holds about `wanted` of the items out. Near-copies, and theirs in turn, stay on one side, so a set of
/// near-copies alone has none to hold out.
Sides holdOut(std::span<const Likeness> items, size_t wanted, Random random);

}  // namespace cascade
