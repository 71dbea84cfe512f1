#pragma once

#include <vector>

#include "features/base/resize.hpp"
#include "features/cascade/integral.hpp"

namespace cascade {

struct BandOptions {
  int firstRow = 0;
  int leastWidth = 0;  ///< the layout is that of a level at least this wide
  bool dealt = false;  ///< see `dealtColumn`
};

/// Builds the integral image of one pyramid level on the CPU, from the top down, and keeps only a band of its
/// rows. The band stays in the cache, and its memory does not grow with the image's height.
class IntegralBand {
 public:
  /// Starts on `source` resized to `level`, for windows of `windowRows` rows.
  void start(ImageView source, Size level, IntegralPlanes planes, int windowRows, BandOptions options = {});

  IntegralLayout layout() const { return layout_; }
  /// 0 unless the rows are dealt.
  int dealtPitch() const { return dealtPitch_; }

  /// The table entry at column 0 of row `y`, valid with `windowRows` rows below it until the next call.
  /// `y` must not decrease. Rows can be read `maxLanes` entries past their end.
  const uint32_t* rowsFrom(int y);

  /// What the vector loops need to make one row.
  struct RowInputs {
    ImageView source;
    int width = 0;
    std::vector<int32_t> firstColumns;  ///< the horizontal resize taps, padded to whole vectors
    std::vector<int32_t> weights;
    std::vector<uint16_t> blended;  ///< scratch: two source rows, blended
    std::vector<int32_t> pixels;    ///< scratch: the resized row
  };

 private:
  uint32_t* row(int y) { return table_.data() + origin_ + layout_.at(0, y - topRow_); }
  /// Where row `y` is computed, before its columns are dealt.
  uint32_t* plainRow(int y) {
    return dealtPitch_ == 0 ? row(y) : table_.data() + origin_ + layout_.at(0, capacityRows_ + y % 2);
  }
  void appendRow();
  void appendTiltedRow(const uint32_t* above, uint32_t* current);

  RowInputs inputs_;
  double stepY_ = 0;
  IntegralLayout layout_;
  int dealtPitch_ = 0;
  int windowRows_ = 0;
  int capacityRows_ = 0;
  int topRow_ = 0;
  int lastRow_ = 0;
  std::vector<uint32_t> table_;
  size_t origin_ = 0;
  std::vector<uint32_t> risingSums_;  ///< per diagonal, as in IntegralPasses
  std::vector<uint32_t> fallingSums_;
};

}  // namespace cascade
