#pragma once

// What one pass over the images gathers for a model.

#include <map>

#include "trainer/backend/cascade_engines.hpp"
#include "trainer/validation/curve.hpp"
#include "trainer/validation/depth_map.hpp"
#include "trainer/validation/gallery.hpp"
#include "trainer/validation/validation_set.hpp"

namespace cascade {

/// What became of an object, in the order in which the detector can lose it.
enum class Outcome : uint8_t { noWindow, flat, rejected, tooFewWindows, poorBox, found };

/// Why it was missed, as a phrase.
std::string describeOutcome(Outcome outcome);

struct ObjectResult {
  int height = 0;
  Outcome outcome = Outcome::found;
  int depth = 0;  ///< the most stages that a window on it passes
};

struct Measurements {
  std::vector<ImageResult> images;
  std::vector<ObjectResult> objects;
  size_t windowCount = 0;
  std::vector<size_t> survivors;  ///< as from DepthMap
  DepthMap::Walks walks;          ///< only where trees have several features

  /// For each length from `shortestLength` on, the detections by their number of windows.
  std::map<int, std::map<int, ScoreCount, std::greater<>>> lengths;
  int shortestLength = 1;

  Gallery misses;
  Gallery falsePositives;
  MeanImage meanFound;
  MeanImage meanObject;

  void add(Measurements later);
};

struct MeasureRequest {
  const DetectionModel& model;
  ObjectDetector& detector;
  const ValidationSettings& options;
  int shortestLength = 1;  ///< shorter ones are already known to leave too many windows
  bool withPictures = false;
};

Measurements measurePicture(const MeasureRequest& request, const Picture& picture, const std::string& name,
                            const Truth& truth);

/// Just the recall and the false positives of a cascade in training, which may still pass most windows.
StageValidated measureStage(const FlatCascade& cascade, const ValidationSet& set,
                            const CascadeEngines& engines, const std::stop_token& stop);

}  // namespace cascade
