#pragma once

#include <optional>

#include "samples/positive_source.hpp"
#include "trainer/backend.hpp"
#include "trainer/timings.hpp"

namespace cascade {

/// The acceptance ratio that all the stages together are to reach.
double targetRatio(const BoostParams& params, int stageCount);

/// Trains one stage after another: takes positives, mines negatives and boosts.
class StageTrainer {
 public:
  struct Context {
    const TrainOptions& options;
    const FeaturePool& pool;
    PositiveSource& positives;
    NegativeMiner& miner;
    FeatureScreen& screen;
    const EventSink& emit;
    Timings& timings;
    std::stop_token stop;
  };

  /// `lastRatio` is that of the last stage trained, or 1.
  StageTrainer(Context context, double lastRatio);

  /// Appends a stage to `cascade`, or says why there is none.
  std::optional<StopReason> addStage(Cascade& cascade);

  double lastRatio() const { return lastRatio_; }

 private:
  WindowSet takePositives(const FlatCascade& earlier);
  MinedNegatives takeNegatives(const FlatCascade& earlier, const BoostParams& params);
  void reportRepeats(const MinedNegatives& mined, size_t stage);
  Stage boost(const WindowSet& samples, size_t positiveCount, const Cascade& cascade);

  Context context_;
  SampleTables tables_;
  double lastRatio_;
  bool reportedFewPositives_ = false;
  bool reportedRepeats_ = false;
};

}  // namespace cascade
