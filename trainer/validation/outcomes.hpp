#pragma once

// Why an object was missed.

#include "trainer/validation/contender.hpp"
#include "trainer/validation/depth_map.hpp"

namespace cascade {

/// What became of an object, in the order in which a detector can lose it.
enum class Outcome : uint8_t {
  noWindow,
  flat,
  rejected,
  tooFewWindows,
  notChosen,
  noBox,  ///< in a file of results
  lowScore,
  poorBox,
  wrongLabel,
  suppressed,
  found
};

/// As a phrase.
std::string describeOutcome(Outcome outcome, DetectorKind kind);

struct ObjectResult {
  int height = 0;
  Outcome outcome = Outcome::found;
  int depth = 0;  ///< the most stages of a cascade that a window on it passes
};

/// For a cascade or HOG, whose windows are grouped. `windows` are those on each object.
std::vector<ObjectResult> groupedOutcomes(const ImageResult& image, std::span<const ObjectWindows> windows,
                                          int stageCount, const Cutoff& cutoff, double leastOverlap);

/// For a whole detector, whose `steps` have the truth's classes, or for results, which have only the last
/// step.
std::vector<ObjectResult> scoredOutcomes(const ImageResult& image, const DetectionSteps& steps,
                                         const Contender& contender, Size size, double leastOverlap);

}  // namespace cascade
