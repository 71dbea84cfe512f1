#include "trainer/training/method/classic_trainer.hpp"

#include "features/base/interruption.hpp"
#include "trainer/model/window_judge.hpp"

namespace cascade {
namespace {

void reportEarlyEnd(const BoostedStage& boosted, size_t stage, const BoostParams& params, const Log& log) {
  if (boosted.end == StageEnd::reachedRate || boosted.stage.trees.empty()) return;
  if (boosted.end == StageEnd::noActiveSamples) {
    log.warn(
        "stage {} ended early: one sample holds more than `weight_trim_rate` {:g} of the weight. As in "
        "opencv_traincascade, the stage's threshold was not set for its last tree. Raise the rate",
        stage, params.weightTrimRate);
    return;
  }
  log.warn(
      "stage {} passes {:g} of its negatives, more than `max_false_alarm_rate` {:g}: {}", stage,
      boosted.rates.falseAlarmRate, params.maxFalseAlarmRate,
      boosted.end == StageEnd::treeLimit ? "it has `max_weak_count` trees" : "no further split was found");
}

}  // namespace

double targetRatio(const BoostParams& params, int stageCount) {
  return std::pow(static_cast<double>(params.maxFalseAlarmRate), stageCount) / params.maxDepth;
}

ClassicTrainer::ClassicTrainer(TrainingContext context, WindowSet positives, const Checkpoint& start)
    : context_(std::move(context)),
      positives_(std::move(positives)),
      stream_(context_.backgrounds.sizes(), positives_.window()),
      miner_(stream_, context_.backgrounds, *context_.engines.scanner, start.nextDraw,
             context_.budget.queueLength()),
      tables_(context_.pool),
      lastRatio_(start.acceptanceRatio) {}

void ClassicTrainer::record(Checkpoint& checkpoint) const { checkpoint.nextDraw = miner_.position(); }

std::optional<StopReason> ClassicTrainer::addStage(Cascade& cascade) {
  const TrainingSettings& settings = context_.settings;
  context_.emit(StageStarted{cascade.stages.size()});
  const FlatCascade earlier(context_.pool, cascade.stages);

  WindowSet samples = timed(context_.timings.mining, [&] { return takePositives(earlier); });
  const size_t positiveCount = samples.size();
  if (positiveCount == 0) return StopReason::noPositives;

  const MinedNegatives mined =
      timed(context_.timings.mining, [&] { return takeNegatives(earlier, cascade.params.boosting); });
  lastRatio_ = mined.acceptanceRatio();
  context_.emit(NegativesTaken{mined.windows.size(), lastRatio_});
  if (mined.exhausted) return StopReason::noNegatives;
  if (std::cmp_less(mined.windows.size(), settings.negativeCount)) return StopReason::targetReached;
  if (lastRatio_ <= targetRatio(cascade.params.boosting, settings.stageCount))
    return StopReason::targetReached;
  if (lastRatio_ <= settings.acceptanceRatioBreak) return StopReason::breakValue;
  reportRepeats(mined, cascade.stages.size());

  samples.append(mined.windows);
  Stage stage = boost(samples, positiveCount, cascade);
  if (stage.trees.empty()) return StopReason::noSplit;
  cascade.stages.push_back(std::move(stage));
  return std::nullopt;
}

WindowSet ClassicTrainer::takePositives(const FlatCascade& earlier) {
  const size_t stage = earlier.stages().size();
  const WindowSet& offered = positives_;
  const size_t wanted = context_.settings.positiveCount;
  const WindowJudge judge(earlier, JudgeAs::trainer);
  WindowSet taken(offered.window());
  taken.reserve(std::min(wanted, offered.size()) + context_.settings.negativeCount);
  size_t consumed = 0;
  while (taken.size() < wanted && consumed < offered.size()) {
    throwIfStopped(context_.stop);
    const size_t count =
        std::min({wanted - taken.size(), offered.size() - consumed, WindowJudge::largestBatch});
    judge.appendAccepted(offered, consumed, count, taken);
    consumed += count;
  }
  if (taken.size() == 0) return taken;
  const bool countIsChosen = context_.settings.choosesFromData() && !context_.settings.given.numPos;
  if (taken.size() < wanted && !countIsChosen && !std::exchange(reportedFewPositives_, true)) {
    context_.log.warn(
        "positives ran out at stage {}: {} of the {} are left for `num_pos` {}. Going on with those that are "
        "left",
        stage, taken.size(), offered.size(), wanted);
  }
  context_.emit(PositivesTaken{taken.size(), consumed});
  return taken;
}

MinedNegatives ClassicTrainer::takeNegatives(const FlatCascade& earlier, const BoostParams& params) {
  const TrainingSettings& settings = context_.settings;
  const auto stage = static_cast<int>(earlier.stages().size());
  const double target = targetRatio(params, settings.stageCount);
  // Past this many draws the ratio is at most the target, however the rest would turn out.
  const double drawLimit =
      std::min(std::ceil(settings.negativeCount / target), static_cast<double>(mostDraws));
  const double expectedRatio = stage == 0 ? 1 : lastRatio_ * params.maxFalseAlarmRate;
  const MiningRequest request{static_cast<size_t>(settings.negativeCount), static_cast<uint64_t>(drawLimit),
                              expectedRatio, settings.stageCount - stage - 1};
  return miner_.mine(earlier, request, context_.stop, context_.emit);
}

void ClassicTrainer::reportRepeats(const MinedNegatives& mined, size_t stage) {
  const bool repeating = miner_.hasWrapped() || 2 * mined.repeats >= mined.windows.size();
  if (!repeating || std::exchange(reportedRepeats_, true)) return;
  context_.log.warn(
      "negatives start to repeat at stage {}: the backgrounds have no fresh windows left, so later stages "
      "see the same ones again. More background images would help",
      stage);
}

Stage ClassicTrainer::boost(const WindowSet& samples, size_t positiveCount, const Cascade& cascade) {
  const Stopwatch watch;
  tables_.load(samples.pixels());
  context_.engines.screen->load(tables_, context_.stop);
  context_.timings.evaluation += watch.elapsed();
  context_.emit(FeaturesEvaluated{watch.elapsed()});

  const auto findSplit = [&](const NodeSamples& node) {
    return findBestSplit(tables_, *context_.engines.screen, node, context_.stop);
  };
  const BoostParams& params = cascade.params.boosting;
  BoostedStage boosted = timed(context_.timings.search, [&] {
    return boostStage(tables_, positiveCount, params, findSplit, context_.emit);
  });
  context_.emit(StageBoosted{});
  reportEarlyEnd(boosted, cascade.stages.size(), params, context_.log);
  return std::move(boosted.stage);
}

}  // namespace cascade
