#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "features/cascade/sample_tables.hpp"

namespace cascade {

/// The CPU's screen caches one byte, a code, for each feature and sample: the LBP code or the Haar bin. Codes
/// lie in groups, as [sample][feature]. A row is one cache line, so weight trimming skips whole lines.
inline constexpr size_t featuresPerGroup = 64;

/// A class is a run of Haar bins. Classes are narrow at both ends, where a little weight moves a gain most.
inline constexpr int coarseBinCount = 32;

/// The byte stored for each Haar bin: its class in the five low bits, and its index in the class above them.
alignas(16) inline constexpr auto byteOfBin = [] {
  constexpr int widths[coarseBinCount / 2] = {2, 1, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 7, 7, 7, 8};
  std::array<uint8_t, SampleTables::haarBinCount> labels{};
  for (int number = 0, bin = 0; number < coarseBinCount; ++number) {
    for (int place = 0; place < widths[std::min(number, coarseBinCount - 1 - number)]; ++place)
      labels[bin++] = place * coarseBinCount + number;
  }
  return labels;
}();
static_assert(byteOfBin.back() % coarseBinCount == coarseBinCount - 1);

/// A group ends with a blank row, in which every feature has the last class. It pads CoarseWeights' bundles.
inline size_t blankRow(const SampleTables& tables) { return tables.paddedCount(); }
inline size_t groupBytes(const SampleTables& tables) { return (blankRow(tables) + 1) * featuresPerGroup; }

/// Evaluates `count` features from number `first` on, and writes their groups. Copies pad the last group.
void encodeGroups(const SampleTables& tables, size_t first, size_t count, uint8_t* groups);

}  // namespace cascade
