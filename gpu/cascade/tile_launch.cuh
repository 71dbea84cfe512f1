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
  float tolerance = 0;  ///< of an UndividedWindow, for the largest threshold
};

/// The first stages, if they are Haar stumps. As kernel parameters they reach a warp without a load by each
/// lane, which costs as much as the feature itself.
struct FrontStages {
  static constexpr int mostNodes = 24;  ///< parameters have 4 KiB
  static constexpr int mostStages = 7;

  alignas(64) HaarTest tests[2][mostNodes];  ///< by step; each is one line of the cache
  int leaves[mostNodes][2] = {};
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

}  // namespace cascade
