#include "trainer/refiner/refiner_training.hpp"

#include "features/base/interruption.hpp"
#include "trainer/refiner/held_out_scenes.hpp"

namespace cascade {
namespace {

/// Between two rounds, the false alarms are ranked again by the refiner's own scores.
constexpr int rounds = 8;
/// The held-out scenes are measured after so many rounds. The rest train on them too.
constexpr int roundsBeforeMeasuring = 6;
constexpr int batchSize = 256;
constexpr int cropSide = 40;

/// A warm-up, and then a straight line down to 0.
Rates ratesAt(int step, int steps) {
  const float done = (static_cast<float>(step) + 0.5F) / static_cast<float>(steps);
  const float share = std::min(done / 0.03F, 1 - done);
  const auto muon = static_cast<float>(0.035 * share);
  return {.muon = muon,
          .adam = static_cast<float>(0.003 * share),
          .decay = static_cast<float>(0.03 * muon),
          .averaging = std::min(1.0F, 25 / static_cast<float>(step + 1))};
}

/// The same network, but giving a box's edges in shares of the crop.
Network withEdgesInCrop(Network network, double context) {
  for (int i = 0; i < boxOutputs; ++i)
    rescaleOutput(network, network.outputs() - boxOutputs + i, 1 / edgeGain,
                  0.5 + (i < 2 ? -0.5 : 0.5) / context);
  return network;
}

std::vector<double> bestLogitsAt(std::span<const SceneBox> places, std::span<const TrainingScene> scenes,
                                 const WholeDetector& model, NetworkRunner& runner) {
  const int side = model.refiner.side;
  std::vector<CropPlan> plans;
  for (const auto& [scene, box] : places) {
    const CropRegion region(box, model.context, side, scenes[scene].size());
    plans.push_back({region.sourceIn(scenes[scene].levels[region.halvings], side, false)});
  }
  const cv::Mat1f outputs = runner.run(plans);
  std::vector<double> logits(places.size());
  for (int i = 0; i < outputs.rows; ++i)
    logits[i] = *std::max_element(outputs[i], outputs[i] + model.labels.size());
  return logits;
}

}  // namespace

Network untrainedRefiner(int channels, size_t classes, bool isWide, Random random) {
  int side = cropSide;
  Network network{side};
  const auto add = [&](int kernel, int stride, int outputs, double gain) {
    Layer& layer = network.layers.emplace_back(Layer{kernel, stride, channels, outputs});
    // He's rule: each layer keeps the size of the values that pass it.
    layer.weights.resize(static_cast<size_t>(layer.fanIn()) * outputs);
    for (float& weight : layer.weights) weight = random.within(gain * std::sqrt(6.0 / layer.fanIn()));
    layer.biases.resize(outputs);
    side = layer.sideAfter(side);
    channels = outputs;
  };
  for (const Layer& shape : {Layer{4, 2, 0, 16},
                             {3, 1, 0, isWide ? 48 : 32},
                             {3, 2, 0, isWide ? 64 : 48},
                             {3, 1, 0, 64},
                             {3, 1, 0, 64}})
    add(shape.kernel, shape.stride, shape.outputs, 1);
  add(side, 1, static_cast<int>(classes) + boxOutputs, 0.1);
  return network;
}

void RefinerTraining::train(WholeDetector& model) const {
  NetworkLearner learner(engine, model.refiner, batchSize);
  NetworkRunner runner(engine, model.refiner);
  BatchMaker batches(model, scenes, variation);
  Batch batch(batchSize);
  const auto stepsUpTo = [&](int round) { return steps * round / rounds; };
  const auto trainRound = [&](int round) {
    if (round > 0) {
      // This takes a seventh of the time.
      batches.falseAlarms().rescore(
          static_cast<size_t>(stepsUpTo(round) - stepsUpTo(round - 1)) * batchSize / 2, random[2][round],
          [&](std::span<const SceneBox> places) { return bestLogitsAt(places, scenes, model, runner); });
    }
    for (int step = stepsUpTo(round); step < stepsUpTo(round + 1); ++step) {
      throwIfStopped(stop);
      batches.fill(batch, random[0][step]);
      learner.step(batch, ratesAt(step, steps));
      onProgress(1.0 * step / steps);
    }
    model.refiner = withEdgesInCrop(learner.averaged(), model.context);
    runner.load(model.refiner);
  };
  for (int round = 0; round < roundsBeforeMeasuring; ++round) trainRound(round);
  const HeldOutScenes heldOut(model, runner, scenes, batches, random[1]);
  batches.addHeldOut();
  for (int round = roundsBeforeMeasuring; round < rounds; ++round) trainRound(round);
  heldOut.calibration().applyTo(model.refiner);
  model.heldOut = heldOut.quality(model.search.minScore);
}

}  // namespace cascade
