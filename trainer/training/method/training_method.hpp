#pragma once

#include "trainer/backend/cascade_engines.hpp"
#include "trainer/backend/stopwatch.hpp"
#include "trainer/mining/negative_miner.hpp"
#include "trainer/model/whole_detector.hpp"
#include "trainer/training/folder/training_folder.hpp"
#include "trainer/training/inputs/host_budget.hpp"

namespace cascade {

/// What a run lends to its method.
struct TrainingContext {
  const TrainingSettings& settings;
  const FeaturePool& pool;
  const ImageStore& backgrounds;
  const CascadeEngines& engines;
  const HostBudget& budget;
  const EventSink& emit;
  Timings& timings;
  std::stop_token stop;
  Log log;
};

/// Trains one stage after another: takes positives, mines negatives and boosts.
class TrainingMethod {
 public:
  virtual ~TrainingMethod() = default;

  /// Appends a stage to `cascade`, or says why there is none.
  virtual std::optional<StopReason> addStage(Cascade& cascade) = 0;
  /// Notes what a later run needs to go on from here, besides the stages.
  virtual void record(Checkpoint& /*checkpoint*/) const {}
  /// Writes what the folder must hold of the method, before the first stage that this run saves.
  virtual void describeIn(const TrainingFolder& /*folder*/, const Cascade& /*cascade*/) const {}
  /// Measures the finished model, if the method does so.
  virtual std::optional<Assessment> conclude(const Cascade& /*cascade*/, StopReason /*reason*/) {
    return std::nullopt;
  }
  /// Trains the whole detector, if the run is to have one. It follows from the inputs and options alone, so
  /// `earlier`, which may be null, is given back at once if it has the same `source`.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an override returns it
  virtual std::shared_ptr<const WholeDetector> trainWhole(std::shared_ptr<const WholeDetector> /*earlier*/) {
    return nullptr;
  }
  /// The share of background windows that passed when negatives were last mined.
  virtual double lastRatio() const = 0;
};

}  // namespace cascade
