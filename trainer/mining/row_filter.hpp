#pragma once

#include <cstdint>
#include <vector>

#include "trainer/model/placed_cascade.hpp"

namespace cascade {

/// Which windows of a row to look at: they start at consecutive table entries.
struct RowColumns {
  std::vector<int> vectorStarts;
  std::vector<uint32_t> wanted;  ///< for each vector, a bit a lane
};

/// `positions` must ascend.
void selectColumns(const std::vector<int>& positions, RowColumns& columns);

/// Appends the columns whose windows pass the cascade by the training rules.
void filterRow(const PlacedView& cascade, const uint32_t* row, const RowColumns& columns,
               std::vector<int>& kept);

}  // namespace cascade
