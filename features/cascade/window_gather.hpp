#pragma once

#include "features/cascade/integral_band.hpp"

namespace cascade {

/// Copies the tables of windows that lie anywhere in a band into one small table, in which they start at
/// consecutive entries. A vector then has a window in every lane. Sums of squares are left out.
class WindowGather {
 public:
  /// For `lanes` windows, which must fill a vector.
  void start(const IntegralBand& band, TableForm form, Size window, int lanes);

  IntegralLayout layout() const { return layout_; }
  /// The entries of one plane of a row, which is dealt if the band's is.
  int pitch() const { return pitch_; }
  /// The work of `copy`, in loads for each window.
  size_t pieceCount() const { return pieces_.size(); }

  /// `starts` has each window's first entry in `table`. The copy is valid until the next call.
  const void* copy(const void* table, const int32_t* starts);

  /// Sixteen bytes of one window's table.
  struct Piece {
    int32_t from = 0;
    int32_t to = 0;
  };

 private:
  bool isNarrow_ = false;
  IntegralLayout layout_;
  int pitch_ = 0;
  std::vector<Piece> pieces_;
  size_t bytes_ = 0;
  TableBuffer gathered_;
};

}  // namespace cascade
