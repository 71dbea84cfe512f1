#pragma once

// The CPU's sampling of a SURF keypoint's window, compiled for each instruction set.

#include <array>
#include <vector>

#include "features/surf/surf_description.hpp"

namespace cascade {

using SurfPatch = std::array<uint8_t, size_t{patchSide} * patchSide>;

/// Holds a grey image with each pixel followed by the one below it, so that one load gives a quad.
class PatchSampler {
 public:
  explicit PatchSampler(const Raster& grey);

  SurfPatch patchOf(const TurnedWindow& window) const;

 private:
  std::vector<uint8_t> pairs_;
};

}  // namespace cascade
