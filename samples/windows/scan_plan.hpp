#pragma once

#include <vector>

#include "features/base/geometry.hpp"

namespace cascade {

/// Sliding-window positions along one axis: `run` neighbouring ones at every `step`, `count` in all.
struct ScanAxis {
  int origin = 0;
  int step = 1;
  int run = 1;
  int count = 0;

  HOST_DEVICE int at(int index) const { return origin + index / run * step + index % run; }
  template <class Use>
  void forEach(const Use& use) const {
    for (int start = origin, left = count; left > 0; start += step) {
      for (int i = 0; i < run && left > 0; ++i, --left) use(start + i);
    }
  }
  HOST_DEVICE bool has(int position) const {
    const auto offset = static_cast<unsigned>(position - origin);
    const auto inRun = static_cast<int>(offset % step);
    return position >= origin && inRun < run && static_cast<int>(offset / step) * run + inRun < count;
  }
};

/// All positions of that pattern up to and including `last`.
inline ScanAxis axisUpTo(int origin, int step, int run, int last) {
  const int span = last - origin + 1;
  const int rest = span % step;
  return {origin, step, run, span / step * run + (rest < run ? rest : run)};
}

struct ScanGrid {
  ScanAxis x;
  ScanAxis y;

  HOST_DEVICE size_t windowCount() const { return static_cast<size_t>(x.count) * y.count; }
};

/// One level of an image pyramid, and the windows to evaluate in it. No window is in two grids.
struct ScanLevel {
  Size size;
  std::vector<ScanGrid> grids;
};

using ScanPlan = std::vector<ScanLevel>;

inline size_t windowCount(const ScanPlan& plan) {
  size_t count = 0;
  for (const ScanLevel& level : plan) {
    for (const ScanGrid& grid : level.grids) count += grid.windowCount();
  }
  return count;
}

}  // namespace cascade
