#pragma once

#include <optional>
#include <string>
#include <vector>

#include "features/network/network.hpp"
#include "samples/windows/detection_plan.hpp"
#include "trainer/interface/results.hpp"
#include "trainer/model/cascade.hpp"

namespace cascade {

inline constexpr size_t mostClasses = 100;
inline constexpr int mostWindowsAtOnce = 4096;
/// The leaves of the stage that ranks windows are multiples of this, so that every reader's sums tie alike.
inline constexpr float rankStep = 1.0F / 256;
/// The refiner forgets a box whose probability is lower, so no `min_score` brings it back.
inline constexpr double leastScore = 0.001;

/// How a whole detector searches a picture. Training chooses these, and options override some.
struct SearchSettings {
  PyramidOptions pyramid = {};  ///< its sizes are those of windows
  int windows = 128;            ///< how many the refiner takes at a time
  double windowOverlap = 0.45;  ///< a window that overlaps a better one by more is dropped
  double boxOverlap = 0.3;      ///< the same for the final boxes, whatever their labels
  double minScore = 0.5;
};

/// A cascade that proposes windows, and a network, the refiner, that judges them and corrects their boxes.
struct WholeDetector {
  /// Laxer than the cascade that works alone. Its last stage's sum ranks the windows.
  FinishedModel proposals;
  /// Gives a logit for each label, and then the box's left, top, right and bottom in shares of the crop.
  Network refiner;
  std::vector<std::string> labels;
  SearchSettings search = {};
  double margin = 1;    ///< a window's sides over those of its object
  double context = 1;   ///< a crop's sides over those of its box
  bool mirrors = true;  ///< whether an object's mirror image is one of the same class
  /// A hash of the pictures, labels and options that it was trained from.
  std::string source = {};
  std::optional<HeldOutQuality> heldOut = {};  ///< at `search.minScore`, over all classes
};

}  // namespace cascade
