#include "trainer/train.hpp"

#include <spdlog/spdlog.h>

#include "features/base/errors.hpp"
#include "features/base/files.hpp"
#include "features/base/interruption.hpp"
#include "features/base/processor.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/run_validation.hpp"
#include "trainer/training/background_saver.hpp"
#include "trainer/training/endings.hpp"
#include "trainer/training/folder/folder_lock.hpp"
#include "trainer/training/input_changes.hpp"
#include "trainer/training/method/classic_trainer.hpp"
#include "trainer/training/method/time_estimate.hpp"
#include "trainer/training/recipe/recipe_trainer.hpp"

namespace cascade {
namespace {

class Run {
 public:
  Run(const TrainingSettings& settings, const std::function<CascadeEngines&()>& openEngines,
      const EventSink& sink, std::stop_token stop)
      : openBackend_(openEngines),
        stop_(std::move(stop)),
        settings_(settings),
        folder_(settings.folder),
        lock_(isFolder(settings.folder) ? std::make_unique<FolderLock>(settings.folder) : nullptr),
        start_(settings, folder_,
               {settings.threeBandWeight, [this](Size window) { return positives(window).crops.windows; }}),
        cascade_(start_.cascade),
        saver_(sink, timings_.saving) {
    settings_ = start_.settings;
    if (!settings_.validation.empty()) validation_.emplace(settings_, stop_);
  }

  Timings execute() {
    const Ending ending = start_.saved && needsOnlyExport() ? exportSaved(*start_.saved) : trainStages();
    finish(ending);
    return timings_;
  }

 private:
  struct Ending {
    StopReason reason;
    double ratio;  ///< the last acceptance ratio
    Manifest manifest;
  };

  Ending trainStages() {
    TrainingInputs inputs = timed(timings_.decoding, [&] { return readInputs(); });
    const Changes changes = inputChanges_.beforeTraining(inputs);
    const FeaturePool pool(cascade_.params.features);
    plan(inputs);
    takeFolder();
    announce();
    const Checkpoint checkpoint = start_.checkpointFor(inputs);
    const FileContents finished =
        changes.empty() || !folder_.hasModel() ? FileContents() : folder_.modelFiles();
    folder_.prepareToExtend(cascade_);
    const std::unique_ptr<TrainingMethod> method = methodFor(inputs, pool, checkpoint);

    const StopReason reason = addStages(*method, checkpoint);
    if (!changes.empty() && (!finished.empty() || reason != StopReason::noPositives) &&
        cascade_.stages.size() == start_.cascade.stages.size()) {
      if (!finished.empty()) folder_.restoreModel(finished);
      spdlog::info("no stage was added, because {}", explain(reason, settings_, method->lastRatio()));
      inputChanges_.refuse(changes);
    }
    const bool trained = !cascade_.stages.empty() && reason != StopReason::noPositives;
    const std::optional<ImageStore>& hard = inputs.negatives.hard;
    const double ratio = method->lastRatio();
    return {reason,
            ratio,
            {settings_, checkpoint.positives, checkpoint.backgrounds,
             hard ? std::optional(hard->fingerprint()) : std::nullopt, cascade_.base.get(),
             trained ? method->conclude(cascade_, reason) : std::nullopt}};
  }

  StopReason addStages(TrainingMethod& method, const Checkpoint& checkpoint) {
    if (validation_ && cascade_.base) validation_->check(*cascade_.base, device(), emit_);
    std::optional<StopReason> reason;
    try {
      while (!isComplete() && !(reason = method.addStage(cascade_))) {
        if (settings_.recipe.portable) fitPortableRange(cascade_.stages.back());
        saveStage(method, checkpoint);
        if (!validation_) continue;
        saver_.wait();
        validation_->check(finishedModel(cascade_), device(), emit_);
      }
    } catch (...) {
      saver_.wait();
      throw;
    }
    saver_.wait();
    return reason.value_or(StopReason::allStages);
  }

  void saveStage(const TrainingMethod& method, Checkpoint checkpoint) {
    if (!settings_.recipe.isClassic() && cascade_.stages.size() == start_.cascade.stages.size() + 1)
      folder_.saveRecipe(recordOf(settings_), cascade_);
    method.record(checkpoint);
    checkpoint.acceptanceRatio = method.lastRatio();
    checkpoint.leaves = leavesOf(cascade_.stages.back());
    saver_.start([this, cascade = cascade_, checkpoint] {
      folder_.saveLastStage(cascade, checkpoint);
      return StageSaved{watch_.elapsed()};
    });
  }

  /// Read at the first call, since an export may need none.
  Positives& positives(std::optional<Size> window) {
    if (positives_) return *positives_;
    Positives& read = positives_.emplace(readPositives(settings_, window, stop_));
    warnOf(read.crops.findings);
    return read;
  }

  TrainingInputs readInputs() {
    TrainingInputs inputs(settings_, std::move(positives(start_.fixedWindow())), budget_, stop_);
    settings_ = inputs.settings;
    cascade_.params = settings_.params;
    return inputs;
  }

  CascadeEngines& device() {
    if (engines_ == nullptr) {
      engines_ = &openBackend_();
      spdlog::info("device: {}", engines_->description);
    }
    return *engines_;
  }

  /// Gives the features what memory is left, and speaks up if the run will be long.
  void plan(const TrainingInputs& inputs) {
    const CascadeEngines& engines = device();
    const size_t offered = inputs.positives.windows.size();
    const size_t codeBytes = budget_.forCodes(StageSize(settings_, offered), engines.sharedBytes);
    engines.screen->limitHostMemory(codeBytes);
    resources_ = {engines.isGpu,
                  allowedThreads(),
                  codeBytes,
                  offered,
                  inputs.negatives.backgrounds.pixelCount(),
                  cascade_.stages.size()};
    const std::string advice = adviceOnLongRun(settings_, resources_);
    if (!advice.empty()) spdlog::info("{}", advice);
  }

  /// A new folder is made only now, so that wrong inputs leave nothing behind.
  void takeFolder() {
    throwIfStopped(stop_);
    makeWritableFolder(settings_.folder);
    if (!lock_) {
      lock_ = std::make_unique<FolderLock>(settings_.folder);
      if (folder_.hasStage(0))
        throw Error("another train-cascade has trained in {} since this one started",
                    settings_.folder.string());
    }
    folder_.keepForeignFiles();
    if (settings_.restart) folder_.clear();
  }

  void announce() const {
    emit_(RunStarted{settings_, cascade_.params, start_.saved.has_value(),
                     FeaturePool(cascade_.params.features).size(), cascade_.stages.size()});
  }

  std::unique_ptr<TrainingMethod> methodFor(TrainingInputs& inputs, const FeaturePool& pool,
                                            const Checkpoint& start) {
    auto& [backgrounds, hard] = inputs.negatives;
    TrainingContext context{settings_, folder_, pool, backgrounds, device(), budget_, emit_, timings_, stop_};
    if (settings_.recipe.isClassic())
      return std::make_unique<ClassicTrainer>(std::move(context), std::move(inputs.positives.windows), start);
    return std::make_unique<RecipeTrainer>(std::move(context), std::move(inputs.positives.patches),
                                           hard ? &*hard : nullptr, cascade_, resources_);
  }

  bool isComplete() const { return std::cmp_equal(cascade_.stages.size(), settings_.stageCount); }

  /// A recipe's model that was found to be of no use must not pass at the second asking.
  bool needsOnlyExport() const {
    return isComplete() && (settings_.recipe.isClassic() || settings_.givenFlags.contains("-numStages") ||
                            folder_.hasModel());
  }

  /// Its manifest goes by what the folder records.
  Ending exportSaved(const SavedRun& saved) {
    inputChanges_.beforeExport([this]() -> Positives& { return positives(start_.fixedWindow()); }, budget_,
                               stop_);
    announce();
    folder_.keepForeignFiles();
    folder_.keepModelUnlessMadeOf({cascade_.params, saved.stagesInFolder, cascade_.base});
    // Paths that are not there were not compared, so they are not known to be those of the model.
    for (std::vector<std::filesystem::path>* paths : {&settings_.positives, &settings_.negatives})
      std::erase_if(*paths, std::not_fn(isThere));
    for (std::filesystem::path* path : {&settings_.vecFile, &settings_.backgroundList}) {
      if (!isThere(*path)) path->clear();
    }
    Manifest manifest{.settings = settings_, .base = cascade_.base.get()};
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

  void finish(const Ending& ending) {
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
        requireUsable(*manifest.assessment, folder_.partialModel(), settings_, reason, why);
      } catch (const GateFailure&) {
        writeReport();
        throw;
      }
    }
    const auto model = timed(timings_.saving, [&] { return folder_.saveModel(cascade_, ending.manifest); });
    writeReport();
    logSuccess(model, cascade_, start_.saved ? start_.saved->stagesInFolder.size() : 0, reason, why);
    if (validation_ && !validation_->failure().empty())
      throw Error("{} is written, but its validation failed: {}", model.string(), validation_->failure());
  }

  void writeReport() {
    if (!validation_) return;
    RunValidation& validation = *validation_;
    if (device().dropCaches) device().dropCaches();
    returnFreedMemory();
    validation.writeReport(finishedModel(cascade_), device(), emit_);
  }

  const std::function<CascadeEngines&()>& openBackend_;
  CascadeEngines* engines_ = nullptr;
  std::stop_token stop_;
  Stopwatch watch_;
  Timings timings_;
  TrainingSettings settings_;
  HostBudget budget_{settings_.memory};
  RunResources resources_;
  TrainingFolder folder_;
  std::unique_ptr<FolderLock> lock_;
  std::optional<Positives> positives_;
  StartingPoint start_;
  InputChanges inputChanges_{start_, folder_};
  Cascade cascade_;
  std::optional<RunValidation> validation_;
  BackgroundSaver saver_;
  EventSink emit_ = [this](const Event& event) { saver_.emit(event); };
};

}  // namespace

Timings train(const TrainingSettings& settings, const std::function<CascadeEngines&()>& engines,
              const EventSink& emit, const std::stop_token& stop) {
  checkOptions(settings);
  return Run(settings, engines, emit, stop).execute();
}

}  // namespace cascade
