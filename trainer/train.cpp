#include "trainer/train.hpp"

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/interruption.hpp"
#include "features/base/processor.hpp"
#include "trainer/model/model_files.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/run_validation.hpp"
#include "trainer/training/async_saver.hpp"
#include "trainer/training/endings.hpp"
#include "trainer/training/folder/detector_folder.hpp"
#include "trainer/training/folder/folder_lock.hpp"
#include "trainer/training/input_changes.hpp"
#include "trainer/training/method/classic_trainer.hpp"
#include "trainer/training/method/time_estimate.hpp"
#include "trainer/training/options/option_values.hpp"
#include "trainer/training/recipe/recipe_trainer.hpp"
#include "trainer/training/whole/object_classes.hpp"

namespace cascade {
namespace {

/// One call of `train`. It starts afresh, or after the stages that its folder holds. If those are all that it
/// asks for, it only exports them: it writes their cascade.xml and manifest. Otherwise it reads the inputs
/// and adds stages, saving each, until the method gives a reason to stop. Either way it then trains the whole
/// detector, unless the folder has that of these very inputs.
class TrainingRun {
 public:
  TrainingRun(const TrainingSettings& settings, Runtime& runtime)
      : runtime_(runtime),
        settings_(settings),
        folder_(settings.given.folder.empty()
                    ? nullptr
                    : std::make_unique<TrainingFolder>(settings.given.folder, log_)),
        lock_(isFolder(settings.given.folder) ? std::make_unique<FolderLock>(settings.given.folder, log_)
                                              : nullptr),
        start_(
            settings,
            {settings.given.threeBandWeight, [this](Size window) { return positives(window).crops.windows; }},
            log_),
        cascade_(start_.cascade),
        saver_(runtime.emit, timings_.saving) {
    settings_ = start_.settings;
    if (!settings.given.validate.empty()) validation_ = std::make_unique<RunValidation>(settings_, runtime);
  }

  TrainResult execute() {
    return finish(start_.saved && needsOnlyExport() ? exportSaved(*start_.saved) : trainStages());
  }

 private:
  struct Ending {
    StopReason reason;
    double ratio;  ///< the last acceptance ratio
    Manifest manifest;
  };

  Ending trainStages() {
    TrainingInputs& inputs = readInputs();
    settings_ = inputs.settings;
    cascade_.params = settings_.params;
    const Changes changes = inputChanges_.beforeTraining(inputs);
    const FeaturePool pool(cascade_.params.features);
    plan(inputs);
    throwIfStopped(runtime_.stop);
    if (folder_) takeFolder();
    announce(device().description);
    const Checkpoint checkpoint = start_.checkpointFor(inputs);
    const bool wasFinished = folder_ && folder_->hasModel();
    const FileContents earlierModel =
        changes.empty() || !wasFinished ? FileContents() : folder_->modelFiles();
    if (folder_) folder_->prepareToExtend(cascade_);
    const std::unique_ptr<TrainingMethod> method = methodFor(inputs, pool, checkpoint);

    const StopReason reason = addStages(*method, checkpoint);
    // With changed inputs and no new stage, the model would pass for one of the new inputs. Only an
    // unfinished folder that has run out of positives is left to fail with that better reason.
    if (!changes.empty() && (!earlierModel.empty() || reason != StopReason::noPositives) &&
        cascade_.stages.size() == start_.cascade.stages.size()) {
      if (!earlierModel.empty()) folder_->restoreModel(earlierModel);
      log_.info("no stage was added, because {}", explain(reason, settings_, method->lastRatio()));
      inputChanges_.refuse(changes);
    }
    const bool trained = !cascade_.stages.empty() && reason != StopReason::noPositives;
    const std::optional<ImageStore>& hard = inputs.negatives.hard;
    Ending ending{reason,
                  method->lastRatio(),
                  {settings_, checkpoint.positives, checkpoint.backgrounds,
                   hard ? std::optional(hard->fingerprint()) : std::nullopt, cascade_.base.get()}};
    if (!trained) return ending;
    ending.manifest.assessment = method->conclude(cascade_, reason);
    if (settings_.trainsWhole)
      ending.manifest.whole = trainWhole(wasFinished, [&] { return method->trainWhole(earlierWhole_); });
    return ending;
  }

  /// A folder that was finished without a whole detector is no worse if it cannot gain one.
  std::shared_ptr<const WholeDetector> trainWhole(
      bool wasFinished, const std::function<std::shared_ptr<const WholeDetector>()>& train) {
    const bool hadOne = detectorFolder_ && detectorFolder_->hasDetector();
    if (hadOne) earlierWhole_ = detectorFolder_->loadWithoutCascade();
    try {
      return train();
    } catch (const Error& error) {
      if (!wasFinished || hadOne || settings_.given.refiner) throw;
      log_.warn("no whole detector is added to the finished cascade: {}", error.what());
      return nullptr;
    }
  }

  StopReason addStages(TrainingMethod& method, const Checkpoint& checkpoint) {
    if (validation_ && cascade_.base) validation_->measure(*cascade_.base, emit_);
    std::optional<StopReason> reason;
    try {
      while (!isComplete() && !(reason = method.addStage(cascade_))) {
        if (settings_.given.portable) fitPortableRange(cascade_.stages.back());
        folder_ ? saveStage(method, checkpoint) : emit_(StageSaved{watch_.elapsed()});
        if (!validation_) continue;
        saver_.wait();
        validation_->measure(finishedModel(cascade_), emit_);
      }
    } catch (...) {
      saver_.wait();
      throw;
    }
    saver_.wait();
    return reason.value_or(StopReason::allStages);
  }

  void saveStage(const TrainingMethod& method, Checkpoint checkpoint) {
    if (cascade_.stages.size() == start_.cascade.stages.size() + 1) method.describeIn(*folder_, cascade_);
    method.record(checkpoint);
    checkpoint.acceptanceRatio = method.lastRatio();
    checkpoint.leaves = leavesOf(cascade_.stages.back());
    saver_.start([this, cascade = cascade_, checkpoint] {
      folder_->saveLastStage(cascade, checkpoint);
      return StageSaved{watch_.elapsed()};
    });
  }

  /// Read at the first call, since an export may need none.
  Positives& positives(std::optional<Size> window) {
    if (positives_) return *positives_;
    Positives& read = positives_.emplace(readPositives(settings_, window, runtime_));
    warnOf(read.crops.findings, log_);
    return read;
  }

  /// Likewise. It takes the positives over.
  TrainingInputs& readInputs() {
    if (!inputs_) {
      timed(timings_.decoding, [&] {
        inputs_ = std::make_unique<TrainingInputs>(settings_, std::move(positives(start_.fixedWindow())),
                                                   budget_, runtime_);
      });
      if (inputs_->settings.trainsWhole)
        requireFittingLabels(inputs_->positives.patches, settings_.positives.reading.classes, log_);
    }
    return *inputs_;
  }

  const CascadeEngines& device() {
    const CascadeEngines& engines = runtime_.engines();
    if (!std::exchange(namedDevice_, true)) log_.info("device: {}", engines.description);
    return engines;
  }

  /// Gives the features what memory is left, and speaks up if the run will be long.
  void plan(const TrainingInputs& inputs) {
    const CascadeEngines& engines = device();
    const size_t offered = inputs.positives.windows.size();
    const size_t codeBytes = budget_.forCodes(StageSize(inputs.settings, offered), engines.sharedBytes, log_);
    engines.screen->limitHostMemory(codeBytes);
    resources_ = {engines.isGpu,
                  allowedThreads(),
                  codeBytes,
                  offered,
                  inputs.negatives.backgrounds.pixelCount(),
                  cascade_.stages.size()};
    const std::string advice = adviceOnLongRun(inputs.settings, resources_);
    if (!advice.empty()) log_.info("{}", advice);
  }

  /// A new folder is made only now, so that wrong inputs leave nothing behind.
  void takeFolder() {
    makeWritableFolder(settings_.given.folder);
    if (!lock_) {
      lock_ = std::make_unique<FolderLock>(settings_.given.folder, log_);
      if (folder_->hasStage(0))
        throw Error("another train-cascade has trained in {} since this one started",
                    settings_.given.folder.string());
    }
    folder_->setAsideForeignFiles();
    if (settings_.given.restart) folder_->clear();
  }

  void announce(const std::string& deviceName) const {
    emit_(RunStarted{settings_.given.folder, modelValues(settings_), deviceName, start_.saved.has_value(),
                     FeaturePool(cascade_.params.features).size(), cascade_.stages.size()});
  }

  std::unique_ptr<TrainingMethod> methodFor(TrainingInputs& inputs, const FeaturePool& pool,
                                            const Checkpoint& start) {
    auto& [backgrounds, hard] = inputs.negatives;
    TrainingContext context{inputs.settings, pool,     backgrounds,   device(), budget_,
                            emit_,           timings_, runtime_.stop, log_};
    if (!settings_.isClassic()) {
      return std::make_unique<RecipeTrainer>(std::move(context), std::move(inputs.positives.patches),
                                             hard ? &*hard : nullptr, cascade_, resources_);
    }
    if (start_.saved && !start_.saved->checkpoint && !cascade_.stages.empty()) {
      log_.warn(
          "stage {} has no checkpoint, so negatives are drawn from the start again, as opencv_traincascade "
          "does",
          cascade_.stages.size() - 1);
    }
    return std::make_unique<ClassicTrainer>(std::move(context), std::move(inputs.positives.windows), start);
  }

  bool isComplete() const { return std::cmp_equal(cascade_.stages.size(), settings_.stageCount); }

  /// A recipe whose model was of no use leaves its stages but no cascade.xml. The same command must then
  /// assess them again, and not export them.
  bool needsOnlyExport() const { return isComplete() && (!settings_.choosesLength || folder_->hasModel()); }

  /// The manifest takes the counts and the inputs' hashes from the folder's records, not from this run's
  /// options.
  Ending exportSaved(const SavedRun& saved) {
    inputChanges_.beforeExport([this]() -> Positives& { return positives(start_.fixedWindow()); },
                               [this]() -> TrainingInputs& { return readInputs(); });
    const bool wasFinished = folder_->hasModel();
    // A run that was stopped while it trained the whole detector must end as it would have.
    if (!wasFinished && saved.stagesInFolder.size() == cascade_.stages.size() && inputs_ &&
        inputs_->settings.trainsWhole)
      return trainStages();
    announce("");
    folder_->setAsideForeignFiles();
    folder_->setAsideModelUnlessMadeOf({cascade_.params, saved.stagesInFolder, cascade_.base});
    Manifest manifest{.settings = settings_, .base = cascade_.base.get()};
    if (mayTrainWhole(settings_)) manifest.whole = wholeForExport(wasFinished);
    // Paths that are not there were not compared, so they are not known to be those of the model.
    for (std::vector<std::filesystem::path>* paths :
         {&settings_.positives.paths, &settings_.given.negatives.paths})
      std::erase_if(*paths, std::not_fn(isThere));
    for (std::filesystem::path* path : {&settings_.given.vec, &settings_.given.bg}) {
      if (!isThere(*path)) path->clear();
    }
    if (saved.recipe) manifest.recordedFlags = saved.recipe->flags;
    if (const std::optional<Checkpoint>& last = saved.checkpoint) {
      settings_.positiveCount = last->positiveCount;
      settings_.negativeCount = last->negativeCount;
      settings_.seed = last->seed;
      manifest.positives = last->positives;
      manifest.backgrounds = last->backgrounds;
    }
    return {StopReason::allStages, 0, manifest};
  }

  /// Without the inputs, it is the one that the folder has.
  std::shared_ptr<const WholeDetector> wholeForExport(bool wasFinished) {
    const bool hasInputs = std::ranges::all_of(settings_.positivePaths(), isThere) &&
                           std::ranges::all_of(settings_.negatives().paths, isThere) &&
                           std::ranges::all_of(settings_.given.hardNegatives.paths, isThere);
    return trainWhole(wasFinished, [&]() -> std::shared_ptr<const WholeDetector> {
      if (!hasInputs) return !folder_->hasModel() || detectorFolder_->isOfCascade() ? earlierWhole_ : nullptr;
      TrainingInputs& inputs = readInputs();
      if (!inputs.settings.trainsWhole) return nullptr;
      plan(inputs);
      const FeaturePool pool(cascade_.params.features);
      return methodFor(inputs, pool, {})->trainWhole(earlierWhole_);
    });
  }

  /// cascade.xml comes last, since it claims success.
  std::filesystem::path saveModel(const Manifest& manifest) const {
    const FinishedModel model = finishedModel(cascade_);
    const std::string text = settings_.given.baseFormatSave ? oldFormatCascadeXml(model) : cascadeXml(model);
    if (detectorFolder_->hasDetector() && (!manifest.whole || manifest.whole != earlierWhole_))
      folder_->removeReport();
    if (!manifest.whole) {
      detectorFolder_->setAside();
    } else if (manifest.whole == earlierWhole_) {
      detectorFolder_->keepFor(text);
    } else {
      detectorFolder_->save(*manifest.whole, text);
    }
    return folder_->saveModel(cascade_, text, manifest);
  }

  TrainResult finish(const Ending& ending) {
    const auto& [reason, ratio, manifest] = ending;
    const size_t stages = cascade_.stages.size();
    emit_(RunStopped{reason, stages});
    const std::string why = explain(reason, settings_, ratio);
    if (stages == 0 && !cascade_.base &&
        (reason == StopReason::weakStage || reason == StopReason::budgetSpent)) {
      throw GateFailure(
          "no usable model: not even a first stage tells the objects from the backgrounds, so no cascade.xml "
          "was written. Do the boxes show one kind of object? Training ended because {}",
          why);
    }
    if (stages == 0 || reason == StopReason::noPositives)
      throw Error("training failed at stage {}, and no cascade.xml was written: {}", stages, why);
    if (manifest.assessment) {
      emit_(*manifest.assessment);
      try {
        requireUsable(*manifest.assessment, manifest.whole.get(), folder_ ? folder_->partialModel() : "",
                      settings_, reason, why, log_);
      } catch (const GateFailure&) {
        validateModel(manifest);
        throw;
      }
    }
    const std::filesystem::path file =
        folder_ ? timed(timings_.saving, [&] { return saveModel(ending.manifest); }) : "";
    if (const auto& whole = manifest.whole)
      emit_(DetectorReady{settings_.given.folder, whole->labels, whole->search.minScore, whole->heldOut});
    const std::optional<Validation> validation = validateModel(manifest);
    const bool isNew = !start_.saved || (manifest.whole && manifest.whole != earlierWhole_);
    logSuccess(file, cascade_, isNew ? 0 : start_.saved->stagesInFolder.size(), reason, why, log_);
    if (validation_ && !validation_->failure().empty() && folder_)
      throw Error("{} is written, but its validation failed: {}", file.string(), validation_->failure());
    return {trainedModel(manifest, file), reason, manifest.assessment, validation, timings_};
  }

  Model trainedModel(const Manifest& manifest, const std::filesystem::path& file) const {
    DetectionModel model(folder_ ? file.string() : "the trained model", finishedModel(cascade_));
    model.file = file;
    model.manifest = folder_ ? folder_->manifestOfModel() : manifest.json(cascadeXml(*model.stored), "");
    model.label = Manifest::labelIn(model.manifest).value_or(model.label);
    model.setWhole(manifest.whole);
    if (folder_ && model.whole) model.name = settings_.given.folder.string();
    return Model(model);
  }

  std::optional<Validation> validateModel(const Manifest& manifest) {
    if (!validation_) return std::nullopt;
    if (device().dropCaches) device().dropCaches();
    returnFreedMemory();
    return validation_->conclude(finishedModel(cascade_), emit_, manifest.whole);
  }

  Runtime& runtime_;
  const Log& log_ = runtime_.log;
  bool namedDevice_ = false;
  Stopwatch watch_;
  Timings timings_;
  TrainingSettings settings_;
  HostBudget budget_{runtime_.memory};
  RunResources resources_;
  std::unique_ptr<TrainingFolder> folder_;  ///< null for a run that keeps nothing
  std::unique_ptr<FolderLock> lock_;
  std::unique_ptr<DetectorFolder> detectorFolder_ =
      folder_ ? std::make_unique<DetectorFolder>(settings_.given.folder, log_) : nullptr;
  std::shared_ptr<const WholeDetector> earlierWhole_;  ///< the one in the folder, once it is looked for
  std::optional<Positives> positives_;
  std::unique_ptr<TrainingInputs> inputs_;
  StartingPoint start_;
  InputChanges inputChanges_{start_, runtime_};
  Cascade cascade_;
  std::unique_ptr<RunValidation> validation_;
  AsyncSaver saver_;
  EventSink emit_ = [this](const Event& event) { saver_.emit(event); };
};

}  // namespace

void reserveFolder(const std::filesystem::path& folder, OutputGuard& guard) {
  if (folder.empty()) return;
  guard.reserve([place = resolvedPath(folder / "x").parent_path()](const std::filesystem::path& file) {
    return file.parent_path() == place &&
           (TrainingFolder::usesNameOf(file) || DetectorFolder::usesNameOf(file));
  });
}

TrainResult trainWith(const TrainingSettings& settings, Runtime& runtime) {
  reserveFolder(settings.given.folder, *runtime.guard);
  runtime.startEngines();
  return TrainingRun(settings, runtime).execute();
}

}  // namespace cascade
