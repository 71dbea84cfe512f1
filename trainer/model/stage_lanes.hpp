#pragma once

// Evaluates a cascade's stages with SIMD on the CPU, on one window in each vector lane.

#include <span>

#include "features/base/processor.hpp"
#include "trainer/model/placed_cascade.hpp"

namespace cascade {

enum class JudgeAs : uint8_t { detector, trainer };

/// The windows of one vector. They start at consecutive entries of an integral image.
struct LaneGroup {
  int32_t entry = 0;   ///< of the first lane
  int32_t window = 0;  ///< the first lane's index in the normalisers and the sums
  uint32_t alive = 0;  ///< a bit for each lane to evaluate
};

/// Whether every box of the cascade has a sum of 16 bits. Its tables can then be narrow, with twice the
/// lanes.
bool fitsNarrowTables(CascadeView cascade);

/// At most `maxLanes`, or twice that for narrow tables.
int laneCount(bool isNarrow);

/// A cascade on the table that it is placed in.
struct LaneCascade {
  PlacedView placed;
  JudgeAs role = JudgeAs::detector;
  const void* table = nullptr;
  bool isNarrow = false;
  float* normalisers = nullptr;  ///< Haar only

  /// Comes first for Haar. It writes the normalisers, and clears the windows that a detector finds too flat.
  void normalise(std::span<LaneGroup> groups) const;
  /// Clears the windows that the stage rejects. If given, `sums` gets the fixed-point sums of the others.
  void runStage(int stage, std::span<LaneGroup> groups, int32_t* sums = nullptr) const;
};

}  // namespace cascade
