#include "trainer/recipe/recipe_trainer.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "samples/interruption.hpp"
#include "trainer/model/portable.hpp"
#include "trainer/recipe/extension.hpp"
#include "trainer/recipe/strongest_negatives.hpp"

namespace cascade {
namespace {

/// The detector spends its time in the stages below this size.
constexpr int smallStage = 40;

std::vector<int32_t> drawFeatures(const FeaturePool& pool, size_t count, Random random) {
  const auto size = static_cast<size_t>(pool.size());
  std::vector<int32_t> drawn;
  if (size <= 4 * count) {
    for (const size_t feature : random.order(size)) drawn.push_back(static_cast<int32_t>(feature));
    drawn.resize(std::min(count, size));
    return drawn;
  }
  for (std::set<int32_t> seen; drawn.size() < count;) {
    if (const auto feature = static_cast<int32_t>(random.below(size)); seen.insert(feature).second)
      drawn.push_back(feature);
  }
  return drawn;
}

int leastStageSize(const Recipe& recipe, size_t stage, int most) {
  double size = recipe.firstStageSize;
  for (size_t i = 0; i < stage && size < most; ++i) size *= recipe.stageGrowth;
  return std::min(cvRound(size), most);
}

/// The first `count` of the stream that pass, and how many it took.
std::pair<WindowSet, size_t> drawPassing(const ObjectPainter& painter, const WindowJudge& judge,
                                         const Random& stream, size_t count, const std::stop_token& stop) {
  WindowSet taken(painter.window);
  constexpr size_t mostDrawsEach = 8;
  size_t drawn = 0;
  while (taken.size() < count && drawn < mostDrawsEach * count) {
    throwIfStopped(stop);
    // A few more than seem needed, so that two rounds mostly do.
    const size_t missing = count - taken.size();
    const WindowSet batch = painter.paintMany(
        stream, drawn, std::min(count, missing * (drawn + 1) / (taken.size() + 1) + missing / 8 + 16));
    const std::vector<uint8_t> verdicts = judge.verdicts(batch);
    for (size_t i = 0; i < verdicts.size() && taken.size() < count; ++i, ++drawn) {
      if (verdicts[i] != 0) taken.append(batch[i]);
    }
  }
  return {std::move(taken), drawn};
}

size_t baseLength(const Cascade& cascade) { return cascade.base ? cascade.base->stages.size() : 0; }

}  // namespace

RecipeTrainer::RecipeTrainer(TrainingContext context, std::vector<ObjectPatch> objects,
                             const ImageStore* hardNegatives, const Cascade& cascade)
    : context_(std::move(context)),
      hardNegatives_(hardNegatives),
      data_(context_.options, std::move(objects), context_.backgrounds, hardNegatives),
      miner_(data_.trainedSheets, data_.hardSheetCount, context_.backend.makeDetector, context_.options.seed),
      textures_(miner_.drawTextures()),
      framing_(cascade.base ? framingOf(FlatCascade(*cascade.base), data_.trainedObjects, context_.options)
                            : WindowFraming()),
      check_(painterOf(data_.heldOutObjects), data_.heldOutSheets, context_.options.seed),
      samples_(context_.pool),
      unseenPositives_(context_.pool) {
  if (cascade.base) context_.emit(figuresOf(FlatCascade(*cascade.base)));
}

std::optional<StopReason> RecipeTrainer::addStage(Cascade& cascade) {
  const TrainOptions& options = context_.options;
  context_.emit(StageStarted{cascade.stages.size()});
  const FlatCascade earlier(finishedModel(cascade));

  Positives positives =
      timed(context_.timings.mining, [&] { return drawPositives(earlier, cascade.stages.size()); });
  if (positives.fitted.size() == 0 || positives.unseen.size() == 0) return StopReason::noPositives;
  context_.emit(PositivesTaken{positives.fitted.size(), positives.drawn});

  const DenseNegatives mined = timed(context_.timings.mining, [&] {
    return miner_.mine(earlier, options.negativeCount, context_.stop, context_.emit);
  });
  lastRatio_ = mined.acceptanceRatio;
  context_.emit(NegativesTaken{mined.windows.size(), lastRatio_});
  if (mined.windows.size() == 0) return StopReason::noNegatives;
  // A stage would only learn so few by heart, which is right for hard negatives and for no others.
  const bool tooFew = mined.windows.size() < static_cast<size_t>(options.negativeCount) / 16;
  if (tooFew && mined.urgentCount == 0 && !cascade.stages.empty()) return StopReason::fewNegatives;
  if (lastRatio_ <= options.acceptanceRatioBreak) return StopReason::breakValue;

  Stage stage = boost(std::move(positives), mined.windows, cascade);
  if (stage.trees.empty()) return StopReason::noSplit;
  cascade.stages.push_back(std::move(stage));
  const bool kept = timed(context_.timings.mining, [&] {
    return cascade.base ? keepRecall(cascade, mined.windows) : !isOvertrained(cascade, earlier);
  });
  if (kept) return std::nullopt;
  cascade.stages.pop_back();
  return cascade.base ? StopReason::recallSpent : StopReason::noGain;
}

ObjectPainter RecipeTrainer::painterOf(const std::vector<ObjectPatch>& objects) const {
  return {objects, context_.pool.params().window, context_.options.recipe.variation, framing_, &textures_};
}

RecipeTrainer::Positives RecipeTrainer::drawPositives(const FlatCascade& earlier, size_t stage) const {
  const TrainOptions& options = context_.options;
  const WindowJudge judge(earlier);
  const auto draw = [&](const std::vector<ObjectPatch>& objects, Draw use, size_t count) {
    return drawPassing(painterOf(objects), judge, Random(options.seed, use)[stage], count, context_.stop);
  };
  // Enough for a hit rate of 0.999 to mean something.
  constexpr int fewestUnseen = 2000;
  auto [fitted, drawn] = draw(data_.trainedObjects, Draw::positives, options.positiveCount);
  return {
      std::move(fitted), drawn,
      draw(data_.heldOutObjects, Draw::thresholds, std::max(fewestUnseen, options.positiveCount / 2)).first};
}

Stage RecipeTrainer::boost(Positives positives, const WindowSet& negatives, const Cascade& cascade) {
  const TrainOptions& options = context_.options;
  const Recipe& recipe = options.recipe;
  const size_t stage = cascade.stages.size();
  const Stopwatch watch;
  const size_t positiveCount = positives.fitted.size();
  positives.fitted.append(negatives);
  samples_.choose(
      drawFeatures(context_.pool, recipe.featuresPerStage, Random(options.seed, Draw::features)[stage]));
  samples_.load(positives.fitted.pixels());
  unseenPositives_.load(positives.unseen.pixels());
  context_.backend.screen->load(samples_, context_.stop);
  context_.timings.evaluation += watch.elapsed();
  context_.emit(FeaturesEvaluated{watch.elapsed()});

  const StumpBooster booster{samples_,         positiveCount,
                             unseenPositives_, *context_.backend.screen,
                             recipe.stumps,    Random(options.seed, Draw::rows)[stage],
                             context_.stop};
  BoostParams params = cascade.params.boosting;
  const int size = leastStageSize(recipe, baseLength(cascade) + stage, params.maxWeakCount);
  if (size < std::min(smallStage, params.maxWeakCount) && !cascade.base)
    params.minHitRate = static_cast<float>(recipe.earlyHitRate);
  BoostedStage boosted = timed(context_.timings.search, [&] { return booster.boost(params, size); });
  context_.emit(boosted.rates);
  context_.emit(StageBoosted{});
  if (recipe.portable) fitPortableRange(boosted.stage);
  // Every later stage would meet the same negatives again.
  return boosted.rates.falseAlarmRate == 1 ? Stage() : std::move(boosted.stage);
}

bool RecipeTrainer::keepRecall(Cascade& cascade, const WindowSet& negatives) {
  const double least = figures_.at(baseLength(cascade)).recall - context_.options.recipe.mostRecallLoss;
  FlatCascade model(finishedModel(cascade));
  // Scores are log-odds, so the same steps suit any stage.
  for (float step = 0.125F; check_.recallOf(model, context_.backend, context_.stop) < least; step *= 1.5F) {
    cascade.stages.back().threshold -= step;
    model = FlatCascade(finishedModel(cascade));
    const auto rejected =
        std::ranges::count(WindowJudge(model).verdicts(negatives, model.view().stageCount - 1), 0);
    if (std::cmp_less(10 * rejected, negatives.size())) return false;
  }
  context_.emit(figuresOf(model));
  return true;
}

bool RecipeTrainer::isOvertrained(const Cascade& cascade, const FlatCascade& earlier) {
  // Until then false alarms are everywhere, and any stage is an improvement.
  constexpr double checkedFrom = 5e-5;
  if (lastRatio_ > checkedFrom) return false;
  const HeldOutFigures before = figuresOf(earlier);
  const HeldOutFigures after = figuresOf(FlatCascade(finishedModel(cascade)));
  context_.emit(after);
  // While false alarms are common, a few of them make more difference to the figures than a stage does.
  constexpr double rare = 0.1;
  constexpr double chance = 0.002;
  return before.falsePerPicture < rare && after.meanRecall < before.meanRecall - chance;
}

HeldOutFigures RecipeTrainer::figuresOf(const FlatCascade& cascade) {
  const size_t length = cascade.stages().size();
  if (!figures_.contains(length)) figures_[length] = check_.measure(cascade, context_.backend, context_.stop);
  return figures_[length];
}

void RecipeTrainer::conclude(const Cascade& cascade) {
  const FlatCascade model(finishedModel(cascade));
  if (cascade.base) {
    const FlatCascade base(*cascade.base);
    spdlog::info("recall on held-out objects: {:.3f} before, {:.3f} after", figuresOf(base).recall,
                 figuresOf(model).recall);
    if (hardNegatives_ != nullptr) {
      const auto count = [&](const FlatCascade& with) {
        return countDetections(with, *hardNegatives_, context_.backend, context_.stop);
      };
      spdlog::info("false alarms in the hard negatives: {} before, {} after", count(base), count(model));
    }
  }
  constexpr double tooMany = 1e-3;
  if (lastRatio_ > tooMany && !context_.options.givenFlags.contains("-numStages") && !cascade.base) {
    spdlog::warn(
        "the last stage was reached by {:.2g} of all background windows, so expect many false alarms. The "
        "objects may be too varied for one cascade, or the window too small",
        lastRatio_);
  }
  std::vector<const ImageStore*> stores{&context_.backgrounds};
  if (hardNegatives_ != nullptr && !context_.options.allNegatives().empty()) stores.push_back(hardNegatives_);
  showStrongNegatives(strongestNegatives(model, stores, context_.backend, context_.stop), context_.folder);
}

}  // namespace cascade
