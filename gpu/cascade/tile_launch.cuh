#pragma once

// The parameters of the sliding-window kernel in tile_kernel.cuh.

#include "gpu/runtime/cuda_support.cuh"
#include "trainer/model/placed_cascade.hpp"

namespace cascade {

inline constexpr int tileColumns = lanesPerWarp;
inline constexpr int mostTileRows = 32;
inline constexpr int threadsPerTile = 128;
inline constexpr int warpsPerTile = threadsPerTile / lanesPerWarp;
/// A tile with more windows left gives each to one thread.
inline constexpr uint32_t mostInTeams = threadsPerTile / 2;
/// With a step of 1, rows are copied to shared memory in pieces of this many entries.
inline constexpr int entriesPerPiece = sizeof(uint4) / sizeof(uint32_t);

/// The layout of a tile for one window step, of 1 or 2 pixels, and the cascade placed in that layout.
struct TileShape {
  PlacedView cascade;  ///< with all corners in bytes
  IntegralLayout layout;
  int pitch = 0;
  int rows = 0;         ///< of windows
  float tolerance = 0;  ///< of an UndividedWindow, for the largest threshold
};

/// A pyramid level's integral image and its grid of windows.
struct TiledLevel {
  IntegralLayout layout;
  size_t firstEntry = 0;
  int columns = 0;  ///< of windows
  int rows = 0;
  uint32_t firstTile = 0;

  HOST_DEVICE int tilesAcross() const { return divideUp(columns, tileColumns); }
};

/// A Haar node with its leaves, less any third box.
struct PlacedStump {
  enum class Boxes : int { sharingASide, two, three };

  BoxCorners boxes[2];
  float weights[2] = {};
  float threshold = 0;
  Boxes kind = Boxes::two;
  int leaf[2] = {};
};

/// A Haar cascade's first stages of stumps, as many as fit the 4 KiB of a kernel's parameters. Those are read
/// once for a whole warp, and not through the path that the corners keep busy.
template <int largestStep>
struct LeadingStages {
  static constexpr int mostStages = 8;
  static constexpr int mostNodes = largestStep == 1 ? 44 : 20;

  int count = 0;
  PlacedStage stages[mostStages] = {};
  PlacedStump nodes[largestStep][mostNodes] = {};  ///< by step
};

template <class Job>
struct TileLaunch {
  using Level = typename Job::Level;

  TileShape shapes[Job::largestStep] = {};  ///< by step
  LeadingStages<Job::largestStep> leading = {};
  const Level* levels = nullptr;
  int levelCount = 0;
  const uint32_t* tables = nullptr;
  uint32_t firstTile = 0;
  uint32_t tilesOfStepOne = 0;     ///< they come first
  uint32_t* spareTiles = nullptr;  ///< for windows whose tiles do not fit shared memory
  size_t tileEntries = 0;
};

}  // namespace cascade
