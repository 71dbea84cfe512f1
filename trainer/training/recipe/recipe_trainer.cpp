#include "trainer/training/recipe/recipe_trainer.hpp"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include "trainer/training/recipe/strongest_negatives.hpp"
#include "trainer/training/recipe/whole_training.hpp"

namespace cascade {
namespace {

/// Runs `own` on this thread and `other` on any, and adds the time that it then waits for `other` to
/// `waited`.
void sideBySide(const std::function<void()>& own, const std::function<void()>& other, Seconds& waited) {
  // An exception that left either would cancel the other's loops halfway, unknown to it.
  std::exception_ptr errors[2];
  const auto guarded = [](const std::function<void()>& work, std::exception_ptr& error) {
    try {
      work();
    } catch (...) {
      error = std::current_exception();
    }
  };
  tbb::task_group group;
  group.run([&] { guarded(other, errors[1]); });
  // Isolated, or this thread would take up `other` while it waits in a loop of its own.
  tbb::this_task_arena::isolate([&] { guarded(own, errors[0]); });
  timed(waited, [&] { group.wait(); });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace

RecipeTrainer::RecipeTrainer(TrainingContext context, std::vector<ObjectPatch> objects,
                             const ImageStore* hardNegatives, const Cascade& cascade,
                             const RunResources& resources)
    : context_(std::move(context)),
      hardNegatives_(hardNegatives),
      clock_(context_.settings, resources),
      data_(context_.settings, std::move(objects), context_.backgrounds, hardNegatives, context_.log),
      trainsOnHeldOut_(data_.holdsOut() && trainsTrialModel(context_.settings, data_.objects().size())),
      tables_(context_.pool),
      trainer_(context_, trainsOnHeldOut_ ? data_.everything() : data_.withoutHeldOut(true),
               cascade.base ? findPlacement(FlatCascade(*cascade.base), data_.objects(), context_)
                            : WindowPlacement(),
               tables_) {
  if (const TrainingSet& set = trainer_.set(); 2 * set.shownBackgrounds < set.backgroundCount) {
    context_.log.info(
        "mining covers {} of the {} backgrounds, chosen at random. A larger `mine`, or `max_image_size`, "
        "would cover more",
        set.shownBackgrounds, set.backgroundCount);
  }
  context_.emit(TimeLeft{clock_.timeLeft(0, 1)});
  hasForeignStages_ = cascade.base || !couldHaveBegun(cascade);
  if (trainsOnHeldOut_ && !hasForeignStages_)
    trial_ = std::make_unique<TrialModel>(context_, data_.withoutHeldOut(false), cascade.params, tables_);
  if (data_.holdsOutPictures()) {
    heldOut_ = std::make_unique<HeldOutSet>(context_.backgrounds, data_.heldOutBackgrounds(),
                                            cascade.base ? 0.3 : 0.5);
  } else if (data_.heldOutObjects().size() >= fewestHeldOut) {
    // An extension's positives stray much further than a detector's windows do.
    Variation variation = context_.settings.recipe.variation;
    if (cascade.base)
      variation = {.shift = 0.85,
                   .scale = 0.1,
                   .rotation = variation.rotation,
                   .lighting = variation.lighting,
                   .mirror = variation.mirror};
    heldOut_ = heldOutScenes(variation);
  }
  if (heldOut_ && !hasForeignStages_)
    lengths_ = std::make_unique<LengthJudge>(*heldOut_, trainer_.textures(), context_.engines, context_.stop);
  if (cascade.base)
    recall_ = std::make_unique<RecallGuard>(context_, heldOutScenes(context_.settings.recipe.variation),
                                            *cascade.base);
}

bool RecipeTrainer::couldHaveBegun(const Cascade& cascade) {
  if (cascade.stages.empty()) return true;
  Cascade again{cascade.params, {}};
  const auto sameSplit = [](const Tree& one, const Tree& other) {
    return one.nodes[0].split.feature == other.nodes[0].split.feature &&
           one.nodes[0].split.leftCodes == other.nodes[0].split.leftCodes;
  };
  return !trainer_.addStage(again, [](const Event&) {}) &&
         std::ranges::equal(again.stages[0].trees, cascade.stages[0].trees, sameSplit);
}

std::unique_ptr<HeldOutSet> RecipeTrainer::heldOutScenes(const Variation& variation) const {
  // Enough to count a few false alarms at the rates that matter.
  constexpr uint64_t measuredWindows = 120'000'000;
  const std::vector<ObjectPatch> objects = data_.holdsOut() ? data_.heldOutObjects() : data_.objects();
  ObjectPainter painter = trainer_.painterOf(objects);
  painter.variation = variation;
  return std::make_unique<HeldOutSet>(
      painter, context_.backgrounds, data_.heldOutBackgrounds(),
      std::min(windowsToMine(context_.settings.recipe, context_.backgrounds.pixelCount()) / 8,
               measuredWindows),
      context_.settings.seed);
}

std::optional<StopReason> RecipeTrainer::addStage(Cascade& cascade) {
  const size_t length = cascade.stages.size() + 1;
  if (const auto reason = trial_ ? addStageBesideTrial(cascade) : trainer_.addStage(cascade, context_.emit))
    return reason;
  if (!trial_) {
    if (const auto reason = timed(context_.timings.mining, [&] { return judgeLastStage(cascade); }))
      return reason;
  }
  if (const auto figures = lengths_ ? lengths_->figuresAt(length) : std::nullopt) context_.emit(*figures);
  context_.emit(TimeLeft{clock_.timeLeft(length, lastRatio())});
  return std::nullopt;
}

std::optional<StopReason> RecipeTrainer::addStageBesideTrial(Cascade& cascade) {
  const size_t length = cascade.stages.size() + 1;
  TrialModel& trial = *trial_;
  timed(context_.timings.mining, [&] { trial.growTo(length - 1, *lengths_); });
  if (trial.wasOvertrained()) return StopReason::noGain;
  // Boosting is mostly one thread's work, so the other model's samples are gathered meanwhile.
  sideBySide([&] { trainer_.gatherSamples(cascade, context_.emit); }, [&] { trial.addStage(); },
             context_.timings.search);
  timed(context_.timings.mining, [&] { trial.growTo(length, *lengths_); });
  if (trial.wasOvertrained()) return StopReason::noGain;
  std::optional<StopReason> reason;
  sideBySide([&] { reason = trainer_.addStage(cascade, context_.emit); },
             [&] {
               if (std::cmp_less(length, context_.settings.stageCount)) trial.gatherSamples();
             },
             context_.timings.mining);
  return reason;
}

std::optional<StopReason> RecipeTrainer::judgeLastStage(Cascade& cascade) {
  const bool kept = recall_ ? recall_->keepRecall(cascade, trainer_.lastNegatives())
                            : !lengths_ || lengths_->approves(finishedModel(cascade));
  if (kept) return std::nullopt;
  cascade.stages.pop_back();
  return cascade.base ? StopReason::recallSpent : StopReason::noGain;
}

void RecipeTrainer::record(Checkpoint& checkpoint) const {
  checkpoint.hardNegatives = hardNegatives_ == nullptr ? 0 : hardNegatives_->fingerprint().hash;
}

void RecipeTrainer::describeIn(const TrainingFolder& folder, const Cascade& cascade) const {
  folder.saveRecipe(recordOf(context_.settings), cascade);
}

Evidence RecipeTrainer::evidenceOn(const Cascade& cascade, StopReason reason) {
  const FlatCascade model(finishedModel(cascade));
  // The window of a model to extend need not have the size of the boxes.
  const bool knowsSizes = supplyOf(data_.objects()).inPictures && !cascade.base;
  Evidence evidence{data_.objects(), model.view().window, knowsSizes, reason};
  evidence.featuresPerWindow =
      measureFeaturesPerWindow(model, context_.backgrounds, data_.typicalBackgrounds(), context_.engines);
  evidence.arePartlyLabelled = std::ranges::any_of(
      context_.backgrounds.backgrounds(), [](const auto& picture) { return picture.labels.arePartial(); });
  evidence.triedToHoldOut = context_.settings.recipe.heldOutShare > 0;
  evidence.hitRateIsFixed = context_.settings.recipe.leastHitRate == 1 && !cascade.base;
  evidence.passingShare = trainer_.passingShare(model);
  if (!heldOut_) return evidence;
  evidence.heldOutObjects = heldOut_->objectCount();
  evidence.ofRealPictures = heldOut_->hasRealPictures();

  FinishedModel measured = finishedModel(cascade);
  evidence.measured = hasForeignStages_ || trainsOnHeldOut_ ? Measured::modelOnSeen : Measured::model;
  if (trial_) trial_->growTo(cascade.stages.size(), *lengths_);
  // With fewer pictures the trial model may end a little sooner, and still be much the same.
  if (trial_ && !trial_->cascade().stages.empty() &&
      trial_->cascade().stages.size() + 2 >= cascade.stages.size()) {
    measured = firstStages(finishedModel(trial_->cascade()),
                           std::min(trial_->cascade().stages.size(), cascade.stages.size()));
    evidence.measured = Measured::trialModel;
  }
  // Painted scenes have sizes of their own.
  const PyramidOptions pyramid =
      pyramidFor(evidence.objects, evidence.window, evidence.areInPictures && evidence.ofRealPictures);
  evidence.results = heldOut_->measure(FlatCascade(measured), pyramid, context_.engines, context_.stop);
  return evidence;
}

std::optional<Assessment> RecipeTrainer::conclude(const Cascade& cascade, StopReason reason) {
  Assessment assessment = diagnose(evidenceOn(cascade, reason));
  std::vector<const ImageStore*> stores{&context_.backgrounds};
  if (hardNegatives_ != nullptr && !context_.settings.negatives().empty()) stores.push_back(hardNegatives_);
  const std::filesystem::path& folder = context_.settings.given.folder;
  if (folder.empty()) stores.clear();
  const std::vector<StrongNegative> strongest =
      strongestNegatives(FlatCascade(finishedModel(cascade)), stores, context_.engines, context_.stop);
  context_.emit(TimeLeft{});
  if (recall_) recall_->report(cascade, hardNegatives_);
  showStrongNegatives(strongest, folder, context_.log);
  return assessment;
}

std::shared_ptr<const WholeDetector> RecipeTrainer::trainWhole(std::shared_ptr<const WholeDetector> earlier) {
  WholeInputs inputs{data_.objects(), context_.backgrounds, hardNegatives_};
  const std::string source = sourceOfWhole(context_.settings, inputs);
  if (earlier && earlier->source == source) return earlier;
  for (const ObjectPatch& object : data_.heldOutObjects()) inputs.heldOutSources.insert(object.source);
  if (data_.holdsOut()) inputs.heldOutPictures = data_.unseenBackgrounds();
  const std::shared_ptr<WholeDetector> model = timed(context_.timings.refining, [&] {
    return trainWholeDetector(context_, inputs, data_.withoutHeldOut(false), tables_);
  });
  if (model) model->source = source;
  return model;
}

}  // namespace cascade
