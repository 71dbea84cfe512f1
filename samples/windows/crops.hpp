#pragma once

#include <stop_token>

#include "samples/dataset/image_set.hpp"
#include "samples/windows/object_patch.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// What becomes of a box whose shape is not the window's.
enum class Fit : uint8_t {
  squash,     ///< as in opencv_createsamples
  widen,      ///< about its centre; past the border, the outermost pixels repeat
  surround,   ///< the same, and each object is also kept as a patch
  matchArea,  ///< the window's shape with the box's area, and a patch too
};

struct Crops {
  WindowSet windows;
  std::vector<std::string> origins;  ///< of each window
  Findings findings;
  Findings remarks;  ///< on shapes and sizes, which are worth a look but not a warning
  std::vector<ObjectPatch> patches = {};
};

/// Cuts out the set's objects in order, up to `limit`, on all threads. Damaged images give none.
Crops cutCrops(const ImageSet& set, Size window, Fit fit, size_t limit = SIZE_MAX,
               const std::stop_token& stop = {});

}  // namespace cascade
