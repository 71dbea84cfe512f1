#pragma once

#include "samples/augmentation/sheets.hpp"
#include "trainer/options/train_options.hpp"

namespace cascade {

/// The inputs, divided into those that stages are fitted to and those that are held out. Where nothing can be
/// held out, the held-out side has the same images as the other.
struct RecipeData {
  /// `hardNegatives` may be null. None of them is held out.
  RecipeData(const TrainOptions& options, std::vector<ObjectPatch> objects, const ImageStore& backgrounds,
             const ImageStore* hardNegatives);

  std::vector<ObjectPatch> trainedObjects;
  std::vector<ObjectPatch> heldOutObjects;
  Sheets trainedSheets;
  size_t hardSheetCount = 0;  ///< they come first
  Sheets heldOutSheets;
};

}  // namespace cascade
