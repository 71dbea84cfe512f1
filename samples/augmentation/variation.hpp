#pragma once

#include "samples/windows/object_patch.hpp"
#include "samples/windows/random.hpp"
#include "samples/windows/window_set.hpp"

namespace cascade {

/// The strength of each random augmentation of the positives. 0 turns that augmentation off.
struct Variation {
  double shift = 0;     ///< in pixels of the window
  double scale = 0;     ///< as a share of the size
  double stretch = 0;   ///< the share by which one side grows while the other shrinks
  double rotation = 0;  ///< in degrees
  double lighting = 0;
  double blur = 0;     ///< 1 is a 3×3 binomial filter
  double sharpen = 0;  ///< and its opposite
  double noise = 0;    ///< in grey levels
  double clutter = 0;  ///< background texture laid over the object, as a share of its contrast
  bool mirror = false;
};

/// Where a model's window lies on an object's box, in shares of that box.
struct WindowPlacement {
  float x = 0;
  float y = 0;
  float scale = 1;
};

/// Renders augmented positive samples, which show the objects as the detector might meet them.
struct ObjectPainter {
  std::span<const ObjectPatch> objects;
  Size window;
  Variation variation = {};
  WindowPlacement placement = {};
  const WindowSet* textures = nullptr;  ///< windows of backgrounds, without which there is no clutter

  /// Safe to call from several threads.
  void paint(size_t object, Random random, uint8_t* pixels) const;
  /// Renders `count` samples in parallel, from number `first` on, of a sequence that cycles through objects.
  WindowSet paintMany(const Random& stream, size_t first, size_t count) const;
};

}  // namespace cascade
