#pragma once

#include <cstdint>
#include <vector>

#include "trainer/model/flat_cascade.hpp"

namespace cascade {

/// Runs a cascade on a row of windows, with neighbours in vector lanes.
///
/// It sums leaves in f32 and lowers each stage's pass mark by as much as that can err. So it keeps every
/// window that the cascade accepts, and very few others.
class RowFilter {
 public:
  struct Node {
    HaarTaps haar;
    LbpTaps lbp;
    float threshold = 0;
    CodeSet leftCodes;
    int next[2] = {};
    float leaf[2] = {};
  };

  /// `layout` is that of the integral table, as the cascade sees it.
  void prepare(CascadeView cascade, IntegralLayout layout);

  /// Which windows of a row to look at: they start at consecutive table entries.
  struct Columns {
    std::vector<int> vectorStarts;
    std::vector<int32_t> wanted;  ///< 0 or −1 for each entry, padded to whole vectors
  };

  /// `positions` must ascend.
  static void selectColumns(const std::vector<int>& positions, Columns& columns);

  /// Appends the columns that may pass.
  void run(const uint32_t* row, const Columns& columns, std::vector<int>& kept) const;

  struct Program {
    CascadeView cascade;
    IntegralLayout layout;
    std::vector<Node> nodes;
    std::vector<FlatStage> stages;
  };

 private:
  Program program_;
};

}  // namespace cascade
