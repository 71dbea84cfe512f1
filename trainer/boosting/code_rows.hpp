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

/// The byte stored for each Haar bin. Its high bit is set in the upper half of the bins. The four low bits
/// are its class, counted from that half's end, and the others its place in the class.
alignas(16) inline constexpr auto byteOfBin = [] {
  constexpr int widths[coarseBinCount / 2] = {2, 1, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 7, 7, 7, 8};
  std::array<uint8_t, SampleTables::haarBinCount> labels{};
  for (int number = 0, bin = 0; number < coarseBinCount / 2; ++number) {
    for (int place = 0; place < widths[number]; ++place, ++bin) {
      labels[bin] = place << 4 | number;
      labels[labels.size() - 1 - bin] = 0x80 | labels[bin];
    }
  }
  return labels;
}();

/// A group ends with a blank row, in which every feature has the lower half's last class. It pads
/// BundledWeights.
inline size_t blankRow(const SampleTables& tables) { return tables.paddedCount(); }
inline size_t groupBytes(const SampleTables& tables) { return (blankRow(tables) + 1) * featuresPerGroup; }

/// Evaluates `count` features from number `first` on, and writes their groups. Copies pad the last group.
void encodeGroups(const SampleTables& tables, size_t first, size_t count, uint8_t* groups);

}  // namespace cascade
