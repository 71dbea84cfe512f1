#pragma once

#include <cstdint>

#include "trainer/model/placed_cascade.hpp"

namespace cascade {

/// The windows to evaluate in one row of an integral image, grouped into vectors of neighbouring columns.
struct RowColumns {
  std::vector<int> vectorStarts;
  std::vector<uint32_t> wanted;  ///< for each vector, a bit for each lane to evaluate
};

/// `positions` must ascend.
void selectColumns(const std::vector<int>& positions, RowColumns& columns);

/// Appends the columns whose windows pass the cascade by the training rules.
void filterRow(const PlacedView& cascade, const uint32_t* row, const RowColumns& columns,
               std::vector<int>& kept);

}  // namespace cascade
