#include "trainer/training/inputs/host_budget.hpp"

#include "features/base/errors.hpp"
#include "features/base/processor.hpp"
#include "features/cascade/sample_tables.hpp"
#include "trainer/boosting/feature_screen.hpp"
#include "trainer/mining/negative_miner.hpp"

namespace cascade {
namespace {

constexpr size_t mebibyte = 1 << 20;

/// The code of the libraries, and each thread's scratch for decoding and scanning.
size_t programBytes() { return (64 + 8 * allowedThreads()) * mebibyte; }

size_t totalFor(MemoryLimit limit, MachineLimits machine) {
  const auto part = [](size_t bytes, double share) {
    // SIZE_MAX, for no limit, would round up to a double that size_t cannot hold.
    return static_cast<size_t>(static_cast<double>(std::min(bytes, SIZE_MAX / 2)) * share);
  };
  if (limit.share) return part(std::min(machine.freeBytes, machine.allottedBytes), *limit.share);
  // An allotment is this job's own, but the machine has other users.
  return std::min(limit.bytes.value_or(part(machine.freeBytes, 2. / 3)), part(machine.allottedBytes, 0.9));
}

}  // namespace

StageSize::StageSize(const TrainingSettings& settings, size_t positivesOffered) {
  const FeaturePool pool(settings.params.features);
  const size_t positives =
      std::min<size_t>(settings.positiveCount, settings.augments ? SIZE_MAX : positivesOffered);
  samples = roundUp<size_t>(positives + settings.negativeCount, SampleTables::blockSize);
  features = std::min<int64_t>(pool.size(), settings.recipe.featuresPerStage);
  const size_t tableBytes = SampleTables(pool).bytesPerSample();
  // A recipe also keeps unseen positives. Pixels are copied as they are mined and joined.
  const size_t windows = samples + SampleTables::blockSize + (settings.augments ? positives / 2 : 0);
  constexpr size_t pixelCopies = 4;
  constexpr size_t boostingBytes = 160;
  const size_t ofThreads = allowedThreads() * (FeatureRange::granule + 16);
  workingBytes = windows * (tableBytes + pixelCopies * settings.params.features.window.area() +
                            boostingBytes + ofThreads) +
                 features * (sizeof(GainRange) + sizeof(FeatureBound));
  constexpr size_t bytesOfATakenNegative = 72;
  constexpr int stagesOfADeepRun = 30;
  furtherBytes = allowedThreads() * maxLanes * 3 * tableBytes +
                 (!settings.augments ? bytesOfATakenNegative * settings.negativeCount *
                                           std::min(settings.stageCount, stagesOfADeepRun)
                                     : 0);
}

HostBudget::HostBudget(MemoryLimit limit, MachineLimits machine)
    : total_(totalFor(limit, machine)), isStrict_(limit.bytes == total_) {}

size_t HostBudget::spare() const { return total_ - std::min(total_, programBytes()); }

size_t HostBudget::forMining() const { return std::min(spare() / 8, 512 * mebibyte); }

size_t HostBudget::queueLength() const {
  // A window is listed several times on its way to the queue.
  constexpr size_t bytesEach = 64;
  constexpr size_t shortest = 10'000;
  return std::clamp(forMining() / 2 / bytesEach, shortest, NegativeMiner::defaultQueueLimit);
}

size_t HostBudget::forCodes(const StageSize& stage, size_t sharedWithGpu, const Log& log) const {
  const size_t needed =
      programBytes() + forMining() + ownResidentBytes() + stage.workingBytes + sharedWithGpu;
  if (needed <= total_) return total_ - std::min(total_, needed + stage.furtherBytes);
  const std::string shortage = fmt::format(
      "training needs about {} MiB here, of which {} for a stage's {} samples, and has a budget of {} MiB",
      needed / mebibyte, stage.workingBytes / mebibyte, stage.samples, total_ / mebibyte);
  if (isStrict_) throw PastLimit("{}. Raise `memory`, or lower `num_pos` and `num_neg`", shortage);
  log.warn("{}; going on, though memory may run out", shortage);
  return 0;
}

}  // namespace cascade
