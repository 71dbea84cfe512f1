#pragma once

// What one pass over the images gathers for a model.

#include <map>

#include "trainer/backend/cascade_engines.hpp"
#include "trainer/validation/coco_precision.hpp"
#include "trainer/validation/gallery.hpp"
#include "trainer/validation/outcomes.hpp"

namespace cascade {

/// The ever larger parts of a whole detector that give boxes.
enum class Part : uint8_t { cascade, scoredWindows, firstLook, whole };

struct Measurements {
  std::vector<ImageResult> images;
  std::vector<CocoImage> listed;  ///< only of results, whose boxes are not in whole pixels
  std::vector<ObjectResult> objects;

  // Only of a whole detector.
  std::map<Part, std::vector<ImageResult>> parts;  ///< with all boxes in one class
  size_t passedWindows = 0;
  size_t chosenWindows = 0;

  // Only of a cascade.
  size_t windowCount = 0;
  std::vector<size_t> survivors;  ///< as from DepthMap
  DepthMap::Walks walks;          ///< only where trees have several features

  /// For each length from `shortestLength` on, the detections by their number of windows.
  std::map<int, std::map<int, ScoreCount, std::greater<>>> lengths;
  int shortestLength = 1;

  Gallery misses;
  std::map<Outcome, Gallery> missesByOutcome;  ///< for a whole detector, in place of those
  Gallery falsePositives;
  MeanImage meanFound;
  MeanImage meanObject;

  void add(Measurements later);
};

struct MeasureRequest {
  const Contender& contender;
  ObjectDetector* detector = nullptr;  ///< null for results
  double leastOverlap = 0.5;
  std::span<const std::string> classes;
  int shortestLength = 1;  ///< shorter ones are already known to leave too many windows
  bool withPictures = false;
};

Measurements measurePicture(const MeasureRequest& request, const Picture& picture, const std::string& name,
                            const Truth& truth);

/// Its last step, if the request is `withPictures`: fills the galleries and the mean images.
void addExamples(const MeasureRequest& request, const Picture& picture, const std::string& name,
                 Measurements& measured);

/// Just the recall and the false positives of a cascade in training, which may still pass most windows.
StageValidated measureStage(const FlatCascade& cascade, const ValidationSet& set,
                            const CascadeEngines& engines, const std::stop_token& stop);

}  // namespace cascade
