#pragma once

// What a recipe tells its user of the finished model.

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "samples/windows/detection_plan.hpp"

namespace cascade {

/// OpenCV's default for minNeighbors.
inline constexpr int usualNeighbours = 3;

/// Which model the held-out figures are of.
enum class Measured : uint8_t {
  model,
  trialModel,   ///< since the saved one was trained on the held-out images too
  modelOnSeen,  ///< some of its stages come from elsewhere, and may have been trained on them
};

/// At the settings to use.
struct HeldOutQuality {
  size_t objects = 0;
  size_t pictures = 0;   ///< 0 where the objects are crops, which were set in scenes of their own
  double precision = 0;  ///< only with pictures
  double recall = 0;
  double falsePerPicture = 0;
  double averagePrecision = 0;  ///< over all settings of minNeighbors; only with pictures
  Measured measured = Measured::model;
};

enum class Remedy : uint8_t {
  moreObjects,
  moreBackgrounds,
  missingLabels,
  unevenBoxes,
  largerObjects,
  largerBudget,
  lowerHitRate
};

struct Advice {
  Remedy remedy;
  std::string text;
};

struct Assessment {
  std::optional<HeldOutQuality> heldOut;  ///< nothing if too few objects could be held out
  double featuresPerWindow = 0;
  int minNeighbours = usualNeighbours;
  PyramidOptions pyramid;
  std::vector<Advice> advice;  ///< what would help most comes first
  std::string flaw;            ///< why the model is of no use, if so; it completes "the model"

  /// A few lines for a person.
  std::string text() const;
  nlohmann::ordered_json json() const;
};

}  // namespace cascade
