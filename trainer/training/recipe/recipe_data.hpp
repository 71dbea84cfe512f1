#pragma once

#include <set>

#include "samples/augmentation/hold_out.hpp"
#include "samples/augmentation/sheets.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// Fewer held-out objects give figures that mean nothing.
inline constexpr size_t fewestHeldOut = 10;

/// What one model's stages are fitted to.
struct TrainingSet {
  std::vector<ObjectPatch> objects;
  std::vector<ObjectPatch> thresholdObjects;  ///< on whose draws the hit rates are measured
  Sheets sheets;
  size_t hardSheetCount = 0;  ///< they come first
  Sheets typicalSheets;       ///< pictures as a detector will meet them, for the model's cost
  size_t backgroundCount = 0;
  size_t shownBackgrounds = 0;  ///< those that `sheets` has as they are
};

/// A recipe's inputs, and which of them are held out to measure the model on.
class RecipeData {
 public:
  /// `hardNegatives` may be null, and none of them is held out. The options and stores must outlive this.
  RecipeData(const TrainingSettings& settings, std::vector<ObjectPatch> objects,
             const ImageStore& backgrounds, const ImageStore* hardNegatives, const Log& log = {});

  TrainingSet everything() const;
  /// With `thresholdsOnHeldOut`, the held-out objects, if there are any, set the hit rates.
  TrainingSet withoutHeldOut(bool thresholdsOnHeldOut) const;

  const std::vector<ObjectPatch>& objects() const { return objects_; }
  std::vector<ObjectPatch> heldOutObjects() const { return objectsAt(objectSides_.heldOut); }
  bool holdsOut() const { return !objectSides_.heldOut.empty(); }
  /// Whether enough of the held-out objects are boxes in whole pictures to measure on those.
  bool holdsOutPictures() const { return holdsOutPictures_; }
  /// By their numbers in the store. Where none could be held out, the trained ones stand in.
  const std::vector<size_t>& heldOutBackgrounds() const;
  /// The same without those stand-ins.
  std::set<size_t> unseenBackgrounds() const {
    return {backgroundSides_.heldOut.begin(), backgroundSides_.heldOut.end()};
  }
  /// The annotated pictures with objects or, if there are none, all backgrounds.
  std::vector<size_t> typicalBackgrounds() const;

 private:
  void divideBackgrounds();
  std::vector<ObjectPatch> objectsAt(const std::vector<size_t>& numbers) const;
  TrainingSet setOf(std::vector<ObjectPatch> objects, const std::vector<size_t>& backgrounds) const;

  const TrainingSettings& settings_;
  std::vector<ObjectPatch> objects_;
  const ImageStore& backgrounds_;
  const ImageStore* hardNegatives_;
  Sides objectSides_;
  Sides backgroundSides_;
  bool holdsOutPictures_ = false;
};

}  // namespace cascade
