#include "trainer/train.hpp"

#include <spdlog/spdlog.h>

#include "features/vector_instructions.hpp"
#include "samples/errors.hpp"
#include "samples/files.hpp"
#include "samples/interruption.hpp"
#include "samples/text.hpp"
#include "trainer/classic_trainer.hpp"
#include "trainer/detection/detection_model.hpp"
#include "trainer/endings.hpp"
#include "trainer/folder_lock.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/recipe/extension.hpp"
#include "trainer/recipe/portable.hpp"
#include "trainer/recipe/recipe_trainer.hpp"
#include "trainer/report/html_report.hpp"
#include "trainer/report/text_report.hpp"
#include "trainer/resume.hpp"
#include "trainer/time_estimate.hpp"
#include "trainer/training_inputs.hpp"
#include "trainer/validation/stage_check.hpp"

namespace cascade {
namespace {

/// The samples, and the options with what was left to them.
struct Inputs {
  Inputs(const TrainOptions& given, Positives read, const HostBudget& budget, const std::stop_token& stop)
      : options(withChoicesFrom(read.crops.windows, given)),
        negatives(readNegatives(given, read, budget, stop)),
        positives(std::move(read.crops)) {
    warnOf(negatives.backgrounds.set().findings);
    if (negatives.hard && !given.allNegatives().empty()) warnOf(negatives.hard->set().findings);
  }

  TrainOptions options;
  Negatives negatives;
  Crops positives;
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
          .positives = {inputs.positives.windows.size(),
                        hashBytes(std::as_bytes(inputs.positives.windows.pixels()))},
          .backgrounds = inputs.negatives.backgrounds.fingerprint()};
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
    if (isFolder(options.folder)) lock_.emplace(options.folder);
    if (!options.recipe.baseModel.empty()) startFromBase();
    const WeightClues clues{options.threeBandWeight,
                            [&](Size window) { return positives(window).crops.windows; }};
    if (!options.restart) saved_ = folder_.load(options.stageCount, clues);
    if (saved_) {
      requireSameMethod(options, cascade_.base.get(), *saved_);
      cascade_ = saved_->cascade;
      reportOverriddenFlags(options, cascade_.params);
      options_.givenFlags.insert({"-w", "-h"});
    }
    options_.params = cascade_.params;
    loadedStages_ = cascade_.stages.size();
    if (options.recipe.portable) requirePortableStart();
    if (saved_ && saved_->recipe) reportChangedRecipe(*saved_->recipe, recordOf(options_));
    if (options.oldFormat && cascade_.params.features.type != FeatureType::haar) {
      throw UsageError(
          "-baseFormatSave works only with -featureType HAAR: the old format has no LBP features");
    }
  }

  Timings execute() {
    if (!options_.validation.empty()) readHeldOut();
    if (saved_ && isComplete()) {
      announce();
      folder_.keepModelUnlessMadeOf({cascade_.params, saved_->stagesInFolder, cascade_.base});
      return finish(StopReason::allStages, 0, manifestOfExport(saved_->checkpoint));
    }
    Inputs inputs = timed(timings_.decoding, [&] {
      return Inputs(
          options_,
          std::move(positives(saved_ || cascade_.base ? std::optional(cascade_.params.features.window)
                                                      : std::nullopt)),
          budget_, stop_);
    });
    options_ = inputs.options;
    cascade_.params.features.window = options_.params.features.window;
    const FeaturePool pool(cascade_.params.features);
    Backend& backend = device();
    plan(inputs, backend);
    takeFolder();
    announce();

    Checkpoint checkpoint = describeRun(options_, cascade_.params, inputs);
    continueFromSaved(checkpoint);
    folder_.prepareToExtend(cascade_);
    const std::unique_ptr<TrainingMethod> method = methodFor(
        {options_, folder_, pool, inputs.negatives.backgrounds, backend, budget_, emit_, timings_, stop_},
        inputs, checkpoint);
    if (heldOut_ && cascade_.base) emit_(checkStage(FlatCascade(*cascade_.base), *heldOut_, backend, stop_));
    std::optional<StopReason> reason;
    while (!isComplete() && !(reason = method->addStage(cascade_))) saveStage(*method, checkpoint);
    if (!cascade_.stages.empty() && reason != StopReason::noPositives) method->conclude(cascade_);
    const std::optional<ImageStore>& hard = inputs.negatives.hard;
    return finish(reason.value_or(StopReason::allStages), method->lastRatio(),
                  {options_, checkpoint.positives, checkpoint.backgrounds,
                   hard ? std::optional(hard->fingerprint()) : std::nullopt, cascade_.base.get()});
  }

 private:
  /// The window and the kind of features are that model's.
  void startFromBase() {
    const std::filesystem::path file = modelFileAt(options_.recipe.baseModel);
    folder_.requireNotItsOwn(file);
    cascade_.base = std::make_shared<FinishedModel>(readRunnableModel(file));
    cascade_.params = paramsToExtend(*cascade_.base, options_);
  }

  /// Gives the features what memory is left, and speaks up if the run will be long.
  void plan(const Inputs& inputs, const Backend& backend) const {
    const size_t offered = inputs.positives.windows.size();
    const size_t codeBytes = budget_.forCodes(StageSize(options_, offered));
    backend.screen->limitHostMemory(codeBytes);
    const std::string advice =
        adviceOnLongRun(options_, {backend.isGpu, allowedThreads(), codeBytes, offered,
                                   inputs.negatives.backgrounds.pixelCount(), loadedStages_});
    if (!advice.empty()) spdlog::info("{}", advice);
  }

  /// A new folder is made only now, so that wrong inputs leave nothing behind.
  void takeFolder() {
    throwIfStopped(stop_);
    makeWritableFolder(options_.folder);
    if (!lock_) {
      lock_.emplace(options_.folder);
      if (folder_.hasStage(0))
        throw Error("another train-cascade has trained in {} since this one started",
                    options_.folder.string());
    }
    if (options_.restart) folder_.clear();
  }

  /// An export reads no inputs, so it goes by what the folder records.
  Manifest manifestOfExport(const std::optional<Checkpoint>& last) {
    if (last) {
      options_.positiveCount = last->positiveCount;
      options_.negativeCount = last->negativeCount;
      options_.seed = last->seed;
    }
    return {options_, last ? std::optional(last->positives) : std::nullopt,
            last ? std::optional(last->backgrounds) : std::nullopt, std::nullopt, cascade_.base.get()};
  }

  void requirePortableStart() const {
    const std::string why = whyNotPortable(finishedModel(cascade_));
    if (!why.empty())
      throw UsageError("--portable cannot be met, since the model to go on from is not portable: {}", why);
    checkPortableParams(cascade_.params);
  }

  std::unique_ptr<TrainingMethod> methodFor(TrainingContext context, Inputs& inputs,
                                            const Checkpoint& start) const {
    if (options_.recipe.isClassic())
      return std::make_unique<ClassicTrainer>(std::move(context), std::move(inputs.positives.windows), start);
    const std::optional<ImageStore>& hard = inputs.negatives.hard;
    return std::make_unique<RecipeTrainer>(std::move(context), std::move(inputs.positives.patches),
                                           hard ? &*hard : nullptr, cascade_);
  }

  void saveStage(const TrainingMethod& method, Checkpoint& checkpoint) {
    if (options_.recipe.portable) fitPortableRange(cascade_.stages.back());
    if (!options_.recipe.isClassic() && cascade_.stages.size() == loadedStages_ + 1)
      folder_.saveRecipe(recordOf(options_), cascade_);
    method.record(checkpoint);
    checkpoint.acceptanceRatio = method.lastRatio();
    checkpoint.leaves = leavesOf(cascade_.stages.back());
    timed(timings_.saving, [&] { folder_.saveLastStage(cascade_, checkpoint); });
    emit_(StageSaved{watch_.elapsed()});
    if (heldOut_) emit_(checkStage(FlatCascade(finishedModel(cascade_)), *heldOut_, device(), stop_));
  }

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
    std::vector<std::filesystem::path> kept = filesOf(set.images());
    kept.insert(kept.end(), options_.validation.begin(), options_.validation.end());
    if (!options_.recipe.baseModel.empty()) kept.push_back(modelFileAt(options_.recipe.baseModel));
    checks_.emplace(options_, kept);
  }

  void writeReport(const ValidationSet& set, const Checks& checks) {
    const NamedModel model{(options_.folder / "cascade.xml").string(), FlatCascade(finishedModel(cascade_))};
    const Validation validation = validate({model}, set, {}, device(), true, stop_);
    const CheckResults results = checks.run(validation, set, device(), stop_);
    if (options_.checks.any()) emit_(ModelChecked{checksText(validation, results)});
    const auto path = folder_.saveReport(htmlReport(validation, results));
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
    } else if (loadedStages_ > 0 && options_.recipe.isClassic()) {
      spdlog::warn(
          "stage {} has no checkpoint, so negatives are drawn from the start again, as opencv_traincascade "
          "does",
          loadedStages_ - 1);
    }
  }

  Timings finish(StopReason reason, double ratio, const Manifest& manifest) {
    const size_t stages = cascade_.stages.size();
    emit_(RunStopped{reason, stages});
    const std::string why = explain(reason, options_, ratio);
    if (stages == 0 || reason == StopReason::noPositives) {
      throw Error("training failed at stage {}, and no cascade.xml was written: {}", stages, why);
    }
    if (heldOut_ && checks_) writeReport(*heldOut_, *checks_);
    const auto model = timed(timings_.saving, [&] { return folder_.saveModel(cascade_, manifest); });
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
                "success: {} has {} stage{}{}. Training ended because {}", model.string(), stages,
                stages == 1 ? "" : "s",
                cascade_.base
                    ? fmt::format(" after the {} of the model that it extends", cascade_.base->stages.size())
                    : "",
                why);
    return timings_;
  }

  TrainOptions options_;
  const std::function<Backend&()>& openBackend_;
  Backend* backend_ = nullptr;
  const EventSink& emit_;
  std::stop_token stop_;
  Stopwatch watch_;
  Timings timings_;
  HostBudget budget_{options_.memory};
  std::optional<FolderLock> lock_;
  TrainingFolder folder_;
  std::optional<SavedRun> saved_;
  Cascade cascade_;
  size_t loadedStages_ = 0;
  std::optional<Positives> positives_;
  std::optional<ValidationSet> heldOut_;
  std::optional<Checks> checks_;
};

}  // namespace

void checkOptions(const TrainOptions& options) {
  requireInRange("-numPos", options.positiveCount, 1, mostSamplesPerClass);
  requireInRange("-numNeg", options.negativeCount, 1, mostSamplesPerClass);
  requireInRange("-numStages", options.stageCount, 1);
  checkLimits(options.params);
  checkRecipe(options);
  if (options.checks.any() && options.validation.empty())
    throw UsageError("--robustness, --hog and --leakage need --validate, with the images to check on");
  const auto placeOf = [](const std::filesystem::path& path) { return weakly_canonical(absolute(path)); };
  if (const auto& hog = options.checks.savedHog;
      !hog.empty() && placeOf(hog) == placeOf(options.folder / hog.filename()) &&
      lowerCase(hog.filename().string()).find("hog") == std::string::npos)
    throw UsageError(
        "in -data, the name for --save-hog must have \"hog\" in it, so that it is none of the trainer's");
}

Timings train(const TrainOptions& options, const std::function<Backend&()>& backend, const EventSink& emit,
              const std::stop_token& stop) {
  checkOptions(options);
  return Run(options, backend, emit, stop).execute();
}

}  // namespace cascade
