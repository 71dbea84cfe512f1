#pragma once

// What the host tells the tile kernel.

#include "gpu/runtime/cuda_support.cuh"
#include "trainer/model/placed_cascade.hpp"

namespace cascade {

inline constexpr int tileColumns = lanesPerWarp;
inline constexpr int mostTileRows = 32;
inline constexpr int threadsPerTile = 128;
inline constexpr int warpsPerTile = threadsPerTile / lanesPerWarp;

/// The tiles of levels with one step.
struct TileShape {
  PlacedView cascade;  ///< with its tests' corners in bytes
  IntegralLayout layout;
  int pitch = 0;
  int rows = 0;         ///< of windows
  float tolerance = 0;  ///< see UndividedWindow
};

/// The first stages, if they are Haar stumps. As kernel parameters they reach a warp without a load by each
/// lane, which costs as much as the feature itself.
struct FrontStages {
  static constexpr int mostNodes = 24;  ///< parameters have 4 KiB
  static constexpr int mostStages = 7;

  HaarTest tests[2][mostNodes];  ///< by step
  Branches branches[mostNodes];
  int firstNodes[mostStages + 1] = {};
  int count = 0;
};

struct TiledLevel {
  IntegralLayout layout;
  size_t firstEntry = 0;
  int columns = 0;  ///< of windows
  int rows = 0;
  uint32_t firstTile = 0;

  HOST_DEVICE int tilesAcross() const { return divideUp(columns, tileColumns); }
};

template <class Level>
struct TileLaunch {
  TileShape shapes[2];  ///< by step
  FrontStages front;
  const Level* levels = nullptr;
  int levelCount = 0;
  const uint32_t* tables = nullptr;
  uint32_t firstTile = 0;
  uint32_t tilesOfStepOne = 0;     ///< they come first
  uint32_t* spareTiles = nullptr;  ///< for windows whose tiles do not fit shared memory
  size_t tileEntries = 0;
};

/// Saves a shift for each corner.
struct ByteIndexed {
  const uint32_t* first;

  __device__ uint32_t operator[](int bytes) const {
    return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(first) + bytes);
  }
};

/// The trainer's rules with a product in place of their division, which takes a fifth of a scan. It decides
/// as they do, unless a value comes within `toleranceFor` of its threshold.
struct UndividedWindow {
  const HaarTest* tests;
  ByteIndexed table;
  float inverse;  ///< of the normaliser, to two units in the last place
  mutable float closest = INFINITY;

  static float toleranceFor(float threshold) { return std::abs(threshold) * 0x1p-20F; }

  __device__ bool goesLeft(int node) const {
    const HaarTest test = tests[node];
    const float excess = fmaf(haarSum(test, table), inverse, -test.threshold);
    closest = fminf(closest, fabsf(excess));
    return excess <= 0;
  }
};

}  // namespace cascade
