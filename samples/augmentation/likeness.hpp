#pragma once

#include <array>
#include <opencv2/core/mat.hpp>
#include <vector>

namespace cascade {

/// What tells whether two pictures are near-copies: a tiny version, and the image that it was cut from.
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

  /// With a mean of 0 and a fixed length.
  Thumbnail thumbnailAt(int right, int down, bool mirrored) const;

  Thumbnail centred_{};
  uint64_t source_ = 0;
  std::vector<uint8_t> small_;
};

/// Finds the parts of a picture's image, and the pictures that differ from it by little more than size,
/// brightness, mirroring or a shift of a twentieth.
class NearCopyFinder {
 public:
  explicit NearCopyFinder(const Likeness& original);

  bool matches(const Likeness& other) const;

 private:
  uint64_t source_;
  std::vector<Likeness::Thumbnail> shifted_[2];  ///< as it is, and mirrored
};

}  // namespace cascade
