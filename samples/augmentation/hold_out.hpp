#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <span>

#include "samples/windows/random.hpp"

namespace cascade {

/// A picture's fingerprint for finding near-duplicates: a tiny version, and a hash of its source image.
class Likeness {
 public:
  Likeness() = default;
  Likeness(const cv::Mat& pixels, uint64_t source);

 private:
  friend class NearCopyFinder;

  /// A thumbnail has cells of 3×3 pixels of the small picture, and leaves a rim to move in.
  static constexpr int cells = 12;
  static constexpr int rim = 2;
  static constexpr int side = 3 * cells + 2 * rim;
  using Thumbnail = std::array<int16_t, size_t{cells} * cells>;

  /// The thumbnail at that shift, normalised to a mean of 0 and a fixed length.
  Thumbnail thumbnailAt(int right, int down, bool mirrored) const;

  Thumbnail centred_{};
  uint64_t source_ = 0;
  std::vector<uint8_t> small_;
};

/// Recognises a picture's near-duplicates: crops of the same source image, and pictures that differ from it
/// by little more than size, brightness, mirroring or a shift of a twentieth.
class NearCopyFinder {
 public:
  explicit NearCopyFinder(const Likeness& original);

  bool matches(const Likeness& other) const;

 private:
  uint64_t source_;
  std::vector<Likeness::Thumbnail> shifted_[2];  ///< as it is, and mirrored
};

struct Sides {
  std::vector<size_t> trained;
  std::vector<size_t> heldOut;
};

/// Splits items into a training set and about `wanted` held-out ones. To prevent leakage, a chain of
/// near-copies stays on one side, so a set that is one such chain has nothing to hold out.
Sides holdOut(std::span<const Likeness> items, size_t wanted, Random random);

}  // namespace cascade
