#include "trainer/training/recipe/stage_trainer.hpp"

#include <set>

#include "features/base/interruption.hpp"
#include "trainer/model/portable.hpp"

namespace cascade {
namespace {

/// Of so many negatives, one more is mined to try the stage on.
constexpr size_t negativesPerUnseen = 16;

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

int leastStageSize(const RecipeSettings& recipe, size_t stage, int most) {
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

/// Whether the stage passes clearly fewer of these negatives than of its positives.
bool rejectsEnough(const Cascade& cascade, const WindowSet& negatives, double hitRate) {
  const size_t passed = countPassingLastStage(FlatCascade(finishedModel(cascade)), negatives);
  constexpr double mostPassed = 0.9;
  return static_cast<double>(passed) <= mostPassed * hitRate * static_cast<double>(negatives.size());
}

}  // namespace

size_t countPassingLastStage(const FlatCascade& cascade, const WindowSet& windows) {
  return std::ranges::count(WindowJudge(cascade).verdicts(windows, cascade.view().stageCount - 1), 1);
}

StageTrainer::StageTrainer(const TrainingContext& context, TrainingSet set, WindowPlacement placement,
                           StageTables& tables)
    : context_(context),
      set_(std::move(set)),
      placement_(placement),
      tables_(tables),
      miner_(set_.sheets, set_.hardSheetCount, context.engines.makeDetector, context.settings.seed,
             context.engines.isGpu),
      textures_(miner_.drawTextures()),
      budget_(context.settings.recipe.featureBudget, set_.typicalSheets, supplyOf(set_.objects).inPictures,
              context.settings.seed) {}

void StageTrainer::gatherSamples(const Cascade& cascade, const EventSink& emit) {
  if (!gathered_) gathered_ = gather(cascade, emit);
}

StageTrainer::Gathered StageTrainer::gather(const Cascade& cascade, const EventSink& emit) {
  const TrainingSettings& settings = context_.settings;
  const size_t number = cascade.stages.size();
  const StageGoal goal = goalFor(cascade);
  if (goal.mostSize == 0) return {StopReason::budgetSpent};
  emit(StageStarted{number});
  const FlatCascade earlier(finishedModel(cascade));

  Positives positives = timed(context_.timings.mining, [&] { return drawPositives(earlier, number); });
  if (positives.fitted.size() == 0 || positives.unseen.size() == 0) return {StopReason::noPositives};
  emit(PositivesTaken{positives.fitted.size(), positives.drawn});

  const size_t wanted = settings.negativeCount;
  DenseNegatives mined = timed(context_.timings.mining, [&] {
    return miner_.mine(earlier, wanted + wanted / negativesPerUnseen, context_.stop, emit);
  });
  lastRatio_ = mined.acceptanceRatio;
  const size_t found = mined.windows.size();
  WindowSet unseen =
      mined.windows.splitOff(std::min(wanted, found - (found - mined.hardCount) / (negativesPerUnseen + 1)));
  negatives_ = std::move(mined.windows);
  emit(NegativesTaken{negatives_.size(), lastRatio_});
  if (found == 0) return {StopReason::noNegatives};
  // A stage would only learn so few by heart, which is right for hard negatives and for no others.
  if (found < wanted / 16 && mined.hardCount == 0 && number > 0) return {StopReason::fewNegatives};
  if (lastRatio_ <= settings.acceptanceRatioBreak) return {StopReason::breakValue};

  // Stumps can learn any negatives by heart, so those that they have not seen are the better test.
  constexpr size_t fewestUnseen = 30;
  if (unseen.size() < fewestUnseen || mined.hardCount > 0) unseen = negatives_;
  return {std::nullopt, goal, std::move(positives), std::move(unseen)};
}

std::optional<StopReason> StageTrainer::addStage(Cascade& cascade, const EventSink& emit) {
  auto [end, goal, positives, testNegatives] = gathered_ ? std::move(*gathered_) : gather(cascade, emit);
  gathered_.reset();
  if (end) return end;
  BoostedStage boosted = boost(std::move(positives), goal, cascade.stages.size(), emit);
  if (boosted.stage.trees.empty()) return StopReason::noSplit;
  cascade.stages.push_back(std::move(boosted.stage));
  if (rejectsEnough(cascade, testNegatives, boosted.rates.hitRate)) return std::nullopt;
  cascade.stages.pop_back();
  const bool wasStarved =
      goal.mostSize < std::min(std::max(goal.leastSize / 4, 4), cascade.params.boosting.maxWeakCount);
  return wasStarved ? StopReason::budgetSpent : StopReason::weakStage;
}

double StageTrainer::passingShare(const FlatCascade& cascade) {
  constexpr size_t enough = 256;
  return miner_.mine(cascade, enough, context_.stop).acceptanceRatio;
}

ObjectPainter StageTrainer::painterOf(const std::vector<ObjectPatch>& objects) const {
  return {objects, context_.pool.params().window, context_.settings.recipe.variation, placement_, &textures_};
}

StageTrainer::Positives StageTrainer::drawPositives(const FlatCascade& earlier, size_t stage) const {
  const TrainingSettings& settings = context_.settings;
  const WindowJudge judge(earlier);
  const auto draw = [&](const std::vector<ObjectPatch>& objects, Draw use, size_t count) {
    return drawPassing(painterOf(objects), judge, Random(settings.seed, use)[stage], count, context_.stop);
  };
  // Enough for a hit rate of 0.999 to mean something.
  constexpr int fewestUnseen = 2000;
  auto [fitted, drawn] = draw(set_.objects, Draw::positives, settings.positiveCount);
  return {std::move(fitted), drawn,
          draw(set_.thresholdObjects, Draw::thresholds, std::max(fewestUnseen, settings.positiveCount / 4))
              .first};
}

StageGoal StageTrainer::goalFor(const Cascade& cascade) {
  const RecipeSettings& recipe = context_.settings.recipe;
  const BoostParams& params = cascade.params.boosting;
  const size_t depth = cascade.stages.size() + (cascade.base ? cascade.base->stages.size() : 0);
  const int planned = leastStageSize(recipe, depth, params.maxWeakCount);
  const int affordable = std::max(budget_.nextStageSize(cascade), depth == 0 ? recipe.firstStageSize : 0);
  const bool isEarly = planned < std::min(smallStage, params.maxWeakCount) && !cascade.base;
  const double hitRate = isEarly ? static_cast<float>(recipe.earlyHitRate) : params.minHitRate;
  return {.leastSize = planned,
          .mostSize = std::min(affordable, params.maxWeakCount),
          .hitRate = hitRate,
          .falseAlarmRate = params.maxFalseAlarmRate,
          .passRate = std::min<double>(recipe.passRate, params.maxFalseAlarmRate),
          .leastHitRate = std::min(recipe.leastHitRate, hitRate)};
}

BoostedStage StageTrainer::boost(Positives positives, const StageGoal& goal, size_t stage,
                                 const EventSink& emit) {
  const TrainingSettings& settings = context_.settings;
  const RecipeSettings& recipe = settings.recipe;
  const Stopwatch watch;
  const size_t positiveCount = positives.fitted.size();
  positives.fitted.append(negatives_);
  auto& [samples, unseenPositives] = tables_;
  samples.choose(
      drawFeatures(context_.pool, recipe.featuresPerStage, Random(settings.seed, Draw::features)[stage]));
  samples.load(positives.fitted.pixels());
  unseenPositives.load(positives.unseen.pixels());
  context_.engines.screen->load(samples, context_.stop);
  context_.timings.evaluation += watch.elapsed();
  emit(FeaturesEvaluated{watch.elapsed()});

  const StumpBooster booster{samples,         positiveCount,
                             unseenPositives, *context_.engines.screen,
                             recipe.stumps,   Random(settings.seed, Draw::rows)[stage],
                             context_.stop};
  BoostedStage boosted = timed(context_.timings.search, [&] { return booster.boost(goal); });
  emit(boosted.rates);
  emit(StageBoosted{});
  if (settings.given.portable) fitPortableRange(boosted.stage);
  return boosted;
}

}  // namespace cascade
