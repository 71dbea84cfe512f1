#pragma once

#include <string>

#include "trainer/backend/stopwatch.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// What a run has to work with.
struct RunResources {
  bool gpu = false;
  size_t threads = 1;
  size_t codeBytes = SIZE_MAX;  ///< on the host
  size_t positivesOffered = SIZE_MAX;
  uint64_t backgroundPixels = 0;
  size_t loadedStages = 0;
};

/// Nothing for a short run. Otherwise its rough length, and the options that would shorten it.
std::string adviceOnLongRun(const TrainingSettings& settings, const RunResources& resources);

/// Such as "40 seconds" or "3 hours".
std::string durationInWords(Seconds time);

/// The time that a recipe's run has left. It starts from a rough estimate, and learns the machine's real
/// pace.
class RecipeClock {
 public:
  RecipeClock(const TrainingSettings& settings, const RunResources& resources)
      : settings_(settings), resources_(resources) {}

  /// After that many stages, the last of which had this acceptance ratio.
  Seconds timeLeft(size_t stages, double ratio) const;

 private:
  const TrainingSettings& settings_;
  RunResources resources_;
  Stopwatch watch_;
};

}  // namespace cascade
