#pragma once

#include "trainer/backend/machine_limits.hpp"
#include "trainer/backend/memory_limit.hpp"
#include "trainer/training/options/settings.hpp"

namespace cascade {

/// The sizes that decide a stage's memory and time.
struct StageSize {
  /// `settings` have their window and counts.
  StageSize(const TrainingSettings& settings, size_t positivesOffered);

  size_t samples = 0;
  size_t features = 0;
  size_t workingBytes = 0;  ///< that no budget can save
  size_t furtherBytes = 0;  ///< that judging windows and a deep run's record of negatives may add

  /// Of all features' codes.
  size_t codeBytes() const { return samples * features; }
};

/// Divides the host's memory among the caches. What does not fit them is worked out again.
class HostBudget {
 public:
  explicit HostBudget(MemoryLimit limit, MachineLimits machine = readMachineLimits());

  size_t total() const { return total_; }
  size_t forImages() const { return spare() / 2; }
  /// For the images that are decoded again, at one time.
  size_t forUncachedImages() const { return forMining() / 2; }
  /// How many windows mining may find ahead of need.
  size_t queueLength() const;

  /// For a GPU that has no memory of its own, as in a Jetson.
  size_t forSharedGpu() const { return spare() / 4; }
  /// For the checks of a finished model, besides their images.
  size_t forChecks() const { return spare() / 8 * 3; }

  /// What is left when the inputs have been read and the device started. If too little is, it throws for a
  /// limit in bytes, and otherwise warns.
  size_t forCodes(const StageSize& stage, size_t sharedWithGpu = 0, const Log& log = {}) const;

 private:
  size_t spare() const;
  size_t forMining() const;

  size_t total_;
  bool isStrict_;
};

}  // namespace cascade
