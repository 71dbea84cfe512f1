#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "features/cascade/sample_tables.hpp"

namespace cascade {

/// The CPU keeps codes in groups of features, as [sample][feature of the group]. A row is one cache line, so
/// a trimmed sample is never read.
inline constexpr size_t featuresPerGroup = 64;

/// Runs of Haar bins make classes. They are narrow at the ends, where a little weight moves a gain most.
inline constexpr int classCount = 32;

/// What stands for each Haar bin in a row: its class, and in the three high bits its place there.
alignas(16) inline constexpr auto labelOfBin = [] {
  constexpr int widths[classCount / 2] = {2, 1, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 7, 7, 7, 8};
  std::array<uint8_t, SampleTables::haarBinCount> labels{};
  for (int number = 0, bin = 0; number < classCount; ++number) {
    for (int place = 0; place < widths[std::min(number, classCount - 1 - number)]; ++place)
      labels[bin++] = place * classCount + number;
  }
  return labels;
}();
static_assert(labelOfBin.back() % classCount == classCount - 1);

/// After the samples' rows a group has a blank one, which is all of the last class. It fills up
/// the bundles of CoarseWeights.
inline size_t blankRow(const SampleTables& tables) { return tables.paddedCount(); }
inline size_t groupBytes(const SampleTables& tables) { return (blankRow(tables) + 1) * featuresPerGroup; }

/// Writes the groups of `count` features from number `first` on. The last is filled up with copies.
void encodeGroups(const SampleTables& tables, size_t first, size_t count, uint8_t* groups);

}  // namespace cascade
