#pragma once

#include <vector>

#include "features/cascade/integral.hpp"
#include "features/cascade/row_resizer.hpp"
#include "features/cascade/table_buffer.hpp"

namespace cascade {

/// How a table's entries are stored.
struct TableForm {
  IntegralPlanes planes;
  bool isNarrow = false;  ///< only their low 16 bits, which do for small boxes. Plain sums only
  bool isDealt = false;   ///< see `dealtColumn`

  size_t entryBytes() const { return isNarrow ? sizeof(uint16_t) : sizeof(uint32_t); }
};

/// Builds the integral image of one pyramid level on the CPU, from the top down, and keeps only a band of its
/// rows. The band stays in the cache, and its memory does not grow with the image's height.
class IntegralBand {
 public:
  /// Starts on `source` resized to `level`, for windows of `windowRows` rows.
  void start(ImageView source, Size level, TableForm form, int windowRows);

  /// Levels share a few layouts, so that a cascade is seldom placed anew.
  IntegralLayout layout() const { return layout_; }
  /// The entries of one plane of a row.
  int pitch() const { return pitch_; }
  /// The windows of one band start in at most so many successive rows.
  int height() const { return height_; }

  /// The entry at column 0 of row `first`, valid for the windows that start in the rows up to `last`, until
  /// the next call. Neither may decrease. Any entry can start a load of two vectors.
  const void* rows(int first, int last);

 private:
  std::byte* row(int y) { return table_.data() + layout_.at(0, y - topRow_) * form_.entryBytes(); }
  void appendRow();

  RowResizer resizer_;
  int width_ = 0;
  TableForm form_;
  IntegralLayout layout_;
  int pitch_ = 0;
  int height_ = 0;
  int windowRows_ = 0;
  int topRow_ = 0;
  int lastRow_ = 0;
  TableBuffer table_;
  std::vector<uint32_t> rowSums_;     ///< for the tilted plane: a row of zeros, and the running sums of a row
  std::vector<uint32_t> risingSums_;  ///< per diagonal, as in DiagonalSweeps
  std::vector<uint32_t> fallingSums_;
};

}  // namespace cascade
