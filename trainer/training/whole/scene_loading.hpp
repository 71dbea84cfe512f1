#pragma once

#include <set>

#include "samples/windows/random.hpp"
#include "trainer/refiner/refiner_data.hpp"
#include "trainer/training/whole/object_classes.hpp"

namespace cascade {

/// What a whole detector is trained on.
struct WholeInputs {
  std::span<const ObjectPatch> objects;
  const ImageStore& pictures;
  const ImageStore* hardNegatives = nullptr;  ///< if there are any. They may be among `pictures` too.
  std::set<size_t> heldOutPictures = {};
  std::set<uint64_t> heldOutSources = {};  ///< of objects
};

/// Whether most of the objects' pictures have colours.
bool showColours(const WholeInputs& inputs);

/// Puts the inputs into an engine's memory, and finds their windows.
struct SceneLoading {
  const WholeInputs& inputs;
  const ObjectClasses& classes;
  const WholeDetector& model;
  const DetectorMaker& makeDetector;
  /// Past three quarters of it, pictures give only their objects, as cut-outs. Past all, nothing.
  size_t budgetBytes = 0;
  Random random;
  std::stop_token stop = {};
  Log log = {};

  std::vector<TrainingScene> loadInto(PictureAtlas& atlas) const;
};

}  // namespace cascade
