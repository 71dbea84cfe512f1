#pragma once

#include "trainer/detection/window_detector.hpp"
#include "trainer/model/placed_cascade.hpp"

namespace cascade {

/// A row of a level's grid, whose windows start at consecutive table entries.
struct DetectionRow {
  const uint32_t* table = nullptr;
  int level = 0;
  int row = 0;
  int count = 0;
  Depth* depths = nullptr;  ///< may be null
};

/// Appends the row's hits.
void detectRow(const PlacedView& cascade, const DetectionRow& row, std::vector<WindowHit>& hits);

}  // namespace cascade
