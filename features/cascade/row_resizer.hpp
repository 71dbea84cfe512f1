#pragma once

#include <vector>

#include "features/base/resize.hpp"

namespace cascade {

/// Makes the rows of a pyramid level with SIMD, to the same pixels as `resizedPixel`.
class RowResizer {
 public:
  /// A row can be read so many pixels past its end.
  static constexpr int padding = 128;

  void start(ImageView source, Size level);
  /// Valid until the next call.
  const uint16_t* row(int y);

  /// The horizontal taps, as vectors use them. A pixel blends a pair of neighbours, which fill one 32-bit
  /// lane.
  struct Columns {
    int width = 0;
    bool areClose = false;         ///< whether the pairs of every four pixels lie within 16 bytes
    std::vector<int32_t> starts;   ///< if so, the first source column of each four
    std::vector<int32_t> places;   ///< if so, the four bytes of each pair there; else its offset in bytes
    std::vector<int32_t> weights;  ///< of the first and the second, in the low and the high half
  };

 private:
  ImageView source_;
  bool keepsSize_ = false;
  std::vector<ResizeTap> taps_;  ///< of the rows
  Columns columns_;
  std::vector<int16_t> blended_[2];  ///< an even and an odd row, resized only vertically
  int nextRow_ = -1;                 ///< the later of them
  std::vector<uint16_t> pixels_;
};

}  // namespace cascade
