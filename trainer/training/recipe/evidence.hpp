#pragma once

#include "trainer/training/recipe/held_out_set.hpp"

namespace cascade {

/// A recall or an F1 below this is of no use.
inline constexpr double uselessBelow = 0.15;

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
  /// Of the negative windows. It counts where the results cannot show a flood of false alarms.
  double passingShare = 0;
  double featuresPerWindow = 0;
  bool arePartlyLabelled = false;  ///< their pictures may show objects without a box
  bool triedToHoldOut = true;
  bool hitRateIsFixed = false;  ///< no stage could give up positives
};

}  // namespace cascade
