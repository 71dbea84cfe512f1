#pragma once

// From a model's results on held-out images to the settings to use, what would help most, and whether it is
// of use.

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

/// What would help the model most, and what next if that matters too. Each cause is weighed by the share of
/// the held-out average precision that it loses.
std::vector<Advice> adviceFor(const Evidence& evidence, bool firesEverywhere);

/// The sizes to search: those of the objects with room on both sides. Crops say nothing of them.
PyramidOptions pyramidFor(std::span<const ObjectPatch> objects, Size window, bool areInPictures);

Assessment diagnose(const Evidence& evidence);

}  // namespace cascade
