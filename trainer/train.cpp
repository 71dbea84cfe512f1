#include "trainer/train.hpp"

#include <spdlog/spdlog.h>

#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/negative_stream.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/report/html_report.hpp"
#include "trainer/resume.hpp"
#include "trainer/stage_trainer.hpp"
#include "trainer/training_inputs.hpp"
#include "trainer/validation/stage_check.hpp"

namespace cascade {
namespace {

/// The samples, and the options with what was left to them.
struct Inputs {
  Inputs(const TrainOptions& given, Positives read, const std::stop_token& stop)
      : options(withChoicesFrom(read.crops.windows, given)),
        images(readBackgrounds(given, read, stop)),
        stream(images.sizes(), read.crops.windows.window()),
        positives(std::move(read.crops.windows)) {
    warnOf(images.set().findings);
  }

  TrainOptions options;
  ImageStore images;
  NegativeStream stream;
  FixedPositives positives;
};

/// The part of a checkpoint that is the same for all stages of this run.
Checkpoint describeRun(const TrainOptions& options, const ModelParams& params, const Inputs& inputs) {
  return {.nextDraw = {},
          .leaves = {},
          .threeBandWeight = params.features.threeBandWeight,
          .positiveCount = options.positiveCount,
          .negativeCount = options.negativeCount,
          .stageCount = options.stageCount,
          .acceptanceRatioBreak = options.acceptanceRatioBreak,
          .seed = options.seed,
          .positives = inputs.positives.fingerprint(),
          .backgrounds = inputs.images.fingerprint()};
}

std::string explain(StopReason reason, const TrainOptions& options, const Cascade& cascade, double ratio) {
  switch (reason) {
    case StopReason::allStages: break;
    case StopReason::targetReached:
      return fmt::format(
          "the cascade passes {:g} of the background windows, which meets the target of {:g} for -numStages "
          "{}",
          ratio, targetRatio(cascade.params.boosting, options.stageCount), options.stageCount);
    case StopReason::breakValue:
      return fmt::format(
          "the cascade passes {:g} of the background windows, which meets -acceptanceRatioBreakValue {:g}",
          ratio, options.acceptanceRatioBreak);
    case StopReason::noNegatives:
      return "the cascade rejects every window of the backgrounds. More stages would need more background "
             "images";
    case StopReason::noPositives: return "no positive sample passes the stages so far";
    case StopReason::noSplit:
      return "no feature tells the remaining positives from the negatives, or there are fewer than 11 "
             "samples";
  }
  return "it has all the stages that -numStages asks for";
}

class Run {
 public:
  Run(const TrainOptions& options, const std::function<Backend&()>& openBackend, const EventSink& emit,
      std::stop_token stop)
      : options_(options),
        openBackend_(openBackend),
        emit_(emit),
        stop_(std::move(stop)),
        folder_(options.folder),
        cascade_{options.params, {}} {
    if (options.threeBandWeight) cascade_.params.features.threeBandWeight = *options.threeBandWeight;
    const WeightClues clues{options.threeBandWeight,
                            [&](Size window) { return positives(window).crops.windows; }};
    if (!options.restart) saved_ = folder_.load(options.stageCount, clues);
    if (saved_) {
      cascade_ = saved_->cascade;
      reportOverriddenFlags(options, cascade_.params);
      options_.givenFlags.insert({"-w", "-h"});
    }
    loadedStages_ = cascade_.stages.size();
    if (options.oldFormat && cascade_.params.features.type != FeatureType::haar) {
      throw UsageError(
          "-baseFormatSave works only with -featureType HAAR: the old format has no LBP features");
    }
  }

  Timings execute() {
    if (!options_.validation.empty()) readHeldOut();
    if (saved_ && isComplete()) {
      announce();
      folder_.keepModelUnlessMadeOf(saved_->stagesInFolder);
      return finish(StopReason::allStages, 0);
    }
    Inputs inputs = timed(timings_.decoding, [&] {
      return Inputs(
          options_,
          std::move(positives(saved_ ? std::optional(cascade_.params.features.window) : std::nullopt)),
          stop_);
    });
    options_ = inputs.options;
    cascade_.params.features.window = inputs.stream.window();
    const FeaturePool pool(cascade_.params.features);
    Backend& backend = device();
    makeWritableFolder(options_.folder);
    if (options_.restart) folder_.clear();
    announce();

    Checkpoint checkpoint = describeRun(options_, cascade_.params, inputs);
    continueFromSaved(checkpoint);
    folder_.prepareToExtend(cascade_);
    NegativeMiner miner(inputs.stream, inputs.images, *backend.scanner, checkpoint.nextDraw);
    StageTrainer trainer({options_, pool, inputs.positives, miner, *backend.screen, emit_, timings_, stop_},
                         checkpoint.acceptanceRatio);
    while (!isComplete()) {
      if (const auto reason = trainer.addStage(cascade_)) return finish(*reason, trainer.lastRatio());
      checkpoint.nextDraw = miner.position();
      checkpoint.acceptanceRatio = trainer.lastRatio();
      checkpoint.leaves = leavesOf(cascade_.stages.back());
      timed(timings_.saving, [&] { folder_.saveLastStage(cascade_, checkpoint); });
      emit_(StageSaved{watch_.elapsed()});
      if (heldOut_) emit_(checkStage(FlatCascade(finishedModel(cascade_)), *heldOut_, backend, stop_));
    }
    return finish(StopReason::allStages, trainer.lastRatio());
  }

 private:
  Backend& device() {
    if (backend_ == nullptr) {
      backend_ = &openBackend_();
      spdlog::info("device: {}", backend_->description);
    }
    return *backend_;
  }

  /// Decodes it all once, so that a flaw shows before anything is trained or deleted.
  void readHeldOut() {
    const ValidationSet& set =
        heldOut_.emplace(options_.validation, std::vector<std::filesystem::path>(), options_.reading);
    warnOf(set.forEach([](const Picture&, const Truth&) { return [] {}; }, stop_));
  }

  void writeReport(const ValidationSet& set) {
    const NamedModel model{(options_.folder / "cascade.xml").string(), FlatCascade(finishedModel(cascade_))};
    const auto path = folder_.saveReport(htmlReport(validate({model}, set, {}, device(), true, stop_)));
    spdlog::info("the report is {}", path.string());
  }

  /// Read at the first call: an export needs none, unless they must show the three-band weight.
  Positives& positives(std::optional<Size> window) {
    if (positives_) return *positives_;
    Positives& read = positives_.emplace(readPositives(options_, window, stop_));
    warnOf(read.crops.findings);
    return read;
  }

  bool isComplete() const { return std::cmp_equal(cascade_.stages.size(), options_.stageCount); }

  void announce() const {
    emit_(RunStarted{options_, cascade_.params, saved_.has_value(),
                     FeaturePool(cascade_.params.features).size(), loadedStages_});
  }

  void continueFromSaved(Checkpoint& checkpoint) const {
    if (saved_ && saved_->checkpoint) {
      reportChangedInputs(*saved_->checkpoint, checkpoint);
      checkpoint.nextDraw = resumePosition(*saved_->checkpoint, checkpoint.backgrounds);
      checkpoint.acceptanceRatio = saved_->checkpoint->acceptanceRatio;
    } else if (loadedStages_ > 0) {
      spdlog::warn(
          "stage {} has no checkpoint, so negatives are drawn from the start again, as opencv_traincascade "
          "does",
          loadedStages_ - 1);
    }
  }

  Timings finish(StopReason reason, double ratio) {
    const size_t stages = cascade_.stages.size();
    emit_(RunStopped{reason, stages});
    const std::string why = explain(reason, options_, cascade_, ratio);
    if (stages == 0 || reason == StopReason::noPositives) {
      throw Error("training failed at stage {}, and no cascade.xml was written: {}", stages, why);
    }
    if (heldOut_) writeReport(*heldOut_);
    const auto model =
        timed(timings_.saving, [&] { return folder_.saveModel(cascade_, options_.oldFormat); });
    if (saved_ && saved_->stagesInFolder.size() > stages) {
      spdlog::warn(
          "{} has more than -numStages {} stages, so nothing is left to train: the first ones are exported "
          "and "
          "all are kept. Use --restart to train from scratch",
          options_.folder.string(), stages);
    } else if (stages == loadedStages_) {
      spdlog::warn("nothing is left to train in {}. Use --restart to train from scratch",
                   options_.folder.string());
    }
    spdlog::log(reason == StopReason::noSplit ? spdlog::level::warn : spdlog::level::info,
                "success: {} has {} stage{}. Training ended because {}", model.string(), stages,
                stages == 1 ? "" : "s", why);
    return timings_;
  }

  TrainOptions options_;
  const std::function<Backend&()>& openBackend_;
  Backend* backend_ = nullptr;
  const EventSink& emit_;
  std::stop_token stop_;
  Stopwatch watch_;
  Timings timings_;
  TrainingFolder folder_;
  std::optional<SavedRun> saved_;
  Cascade cascade_;
  size_t loadedStages_ = 0;
  std::optional<Positives> positives_;
  std::optional<ValidationSet> heldOut_;
};

}  // namespace

void checkOptions(const TrainOptions& options) {
  requireInRange("-numPos", options.positiveCount, 1, mostSamplesPerClass);
  requireInRange("-numNeg", options.negativeCount, 1, mostSamplesPerClass);
  requireInRange("-numStages", options.stageCount, 1);
  checkLimits(options.params);
}

Timings train(const TrainOptions& options, const std::function<Backend&()>& backend, const EventSink& emit,
              const std::stop_token& stop) {
  checkOptions(options);
  return Run(options, backend, emit, stop).execute();
}

}  // namespace cascade
