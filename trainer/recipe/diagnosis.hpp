#pragma once

// From a model's results on held-out images to the settings to use, what would help most, and whether it is
// of use.

#include "trainer/recipe/held_out_check.hpp"

namespace cascade {

/// The sizes to search: those of the objects with room on both sides. Crops say nothing of them.
PyramidOptions pyramidFor(std::span<const ObjectPatch> objects, Size window, bool areInPictures);

/// What a run knows of its finished model.
struct Evidence {
  std::span<const ObjectPatch> objects;
  Size window;
  bool areInPictures = false;  ///< the objects are boxes in whole pictures, and not crops
  StopReason reason = StopReason::allStages;
  /// With `pyramidFor`'s sizes. Nothing if too few objects are held out.
  std::optional<HeldOutResults> results = {};
  size_t heldOutObjects = 0;
  bool ofRealPictures = false;
  Measured measured = Measured::model;
  double passingShare =
      0;  ///< of the negative windows; it counts where the results cannot show a flood of false alarms
  double featuresPerWindow = 0;
  bool arePartlyLabelled = false;  ///< their pictures may show objects without a box
  bool triedToHoldOut = true;
};

Assessment diagnose(const Evidence& evidence);

}  // namespace cascade
