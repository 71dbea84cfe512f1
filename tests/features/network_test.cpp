#include <tbb/task_arena.h>

#include <cstring>
#include <utility>

#include "tests/support/catch.hpp"
#include "tests/support/fixtures.hpp"
#include "tests/support/network_cases.hpp"

namespace cascade::test {
namespace {

/// The crop's values through the layers, by the definition and in f64.
std::vector<double> plainOutputs(const Network& network, std::vector<double> values) {
  int side = network.side;
  for (const Layer& layer : network.layers) {
    const int after = layer.sideAfter(side);
    std::vector<double> next;
    for (int pixel = 0; pixel < after * after; ++pixel) {
      for (int output = 0; output < layer.outputs; ++output) {
        double sum = layer.biases[output];
        for (int tap = 0; tap < layer.fanIn(); ++tap) {
          const int y = pixel / after * layer.stride + tap / layer.inputs / layer.kernel;
          const int x = pixel % after * layer.stride + tap / layer.inputs % layer.kernel;
          sum += values[(y * side + x) * layer.inputs + tap % layer.inputs] *
                 layer.weights[tap * layer.outputs + output];
        }
        next.push_back(&layer == &network.layers.back() ? sum : std::max(0.0, sum));
      }
    }
    values = next;
    side = after;
  }
  return values;
}

/// As OpenCV resizes the region, and standardised.
std::vector<double> plainCrop(const NetworkCase& made, size_t number) {
  cv::Mat crop;
  made.picture(made.regions[number]).convertTo(crop, CV_32F);
  cv::resize(crop, crop, {made.network.side, made.network.side});
  crop = crop.reshape(1, 1);
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(crop, mean, deviation);
  std::vector<double> values;
  for (const float value : cv::Mat1f(crop))
    values.push_back((value - mean[0]) / std::hypot(deviation[0], 10));
  return values;
}

double plainLoss(const Network& network, const NetworkCase& made) {
  double loss = 0;
  for (size_t i = 0; i < made.regions.size(); ++i) {
    const std::vector<double> outputs = plainOutputs(network, plainCrop(made, i));
    const Target& target = made.batch.targets[i];
    const size_t classes = outputs.size() - boxOutputs;
    double odds = 1;
    for (size_t k = 0; k < classes; ++k) odds += std::exp(outputs[k]);
    loss += target.classWeight * (std::log(odds) - target.presence * outputs[target.label]);
    for (size_t k = 0; k < boxOutputs; ++k) {
      const double error = std::abs(outputs[classes + k] - target.box[k]);
      constexpr double bend = LossGradient::smoothness;
      loss += target.boxWeight * (error < bend ? error * error / (2 * bend) : error - bend / 2);
    }
  }
  return loss;
}

}  // namespace

TEST_CASE("A network gives what its definition does, on crops as OpenCV resizes them") {
  const int seed = GENERATE(range(0, 6));
  const std::unique_ptr<NetworkEngine> engine = makeCpuNetworkEngine();
  const NetworkCase made(*engine, seed, 16);
  const cv::Mat1f outputs = NetworkRunner(*engine, made.network).run(made.batch.plans);
  for (int i = 0; i < outputs.rows; ++i) {
    const std::vector<double> expected = plainOutputs(made.network, plainCrop(made, i));
    REQUIRE(std::ssize(expected) == outputs.cols);
    for (int k = 0; k < outputs.cols; ++k) CHECK(std::abs(outputs(i, k) - expected[k]) < 1e-3);
  }
}

TEST_CASE("A network's gradients equal the differences of its loss") {
  const int seed = GENERATE(range(0, 4));
  const std::unique_ptr<NetworkEngine> engine = makeCpuNetworkEngine();
  const NetworkCase made(*engine, seed, 16);
  NetworkLearner learner(*engine, made.network, 16);
  learner.step(made.batch, {});
  const Network gradients = learner.gradients();
  cv::RNG random(seed);
  Network moved = made.network;
  for (size_t layer = 0; layer < moved.layers.size(); ++layer) {
    for (const auto member : {&Layer::weights, &Layer::weights, &Layer::weights, &Layer::biases}) {
      const size_t i = random((moved.layers[layer].*member).size());
      float& parameter = (moved.layers[layer].*member)[i];
      const float kept = parameter;
      const double above = parameter = kept + 2e-6F;
      const double higher = plainLoss(moved, made);
      const double below = parameter = kept - 2e-6F;
      const double slope = (higher - plainLoss(moved, made)) / (above - below);
      parameter = kept;
      CAPTURE(seed, layer, i, slope);
      CHECK(std::abs((gradients.layers[layer].*member)[i] - slope) < 0.01 + 0.005 * std::abs(slope));
    }
  }
}

TEST_CASE("The CPU folds patches to the bits of the arithmetic that a GPU runs") {
  forEachInstructionSet([] {
    cv::RNG random(2);
    for (int round = 0; round < 60; ++round) {
      const Layer layer{random.uniform(1, 6), random.uniform(1, 4), channelGranule * random.uniform(1, 4)};
      const int side = layer.kernel + random.uniform(0, 9);
      const int after = layer.sideAfter(side);
      const int crops = random.uniform(1, 4);
      cv::Mat1f patches(crops * after * after, layer.fanIn());
      cv::Mat1f input(crops * side * side, layer.inputs);
      random.fill(patches, cv::RNG::NORMAL, 0, 1);
      random.fill(input, cv::RNG::NORMAL, 0.5, 1);
      cv::Mat1f folded(input.size(), 7);
      cv::Mat1f expected(input.size(), 9);
      FoldPatches task{input.rows,   input.cols, side,     after,    layer.kernel,
                       layer.stride, patches[0], input[0], folded[0]};
      makeCpuNetworkEngine()->prepare({{{Lane{{task}}}}})();
      task.gradients = expected[0];
      for (int i = 0; i < input.rows * input.cols; ++i) task.run<1>(i / input.cols, i % input.cols);
      CAPTURE(round);
      REQUIRE(std::memcmp(folded.data, expected.data, input.total() * sizeof(float)) == 0);
    }
  });
}

TEST_CASE("Training lowers a network's loss, and gives the same bits on any number of threads") {
  const auto trainedOn = [](int threads) {
    return tbb::task_arena(threads).execute(
        [] { return trainedBriefly(*makeCpuNetworkEngine(), 1, 24, 40); });
  };
  const Network trained = trainedOn(1);
  CHECK(trained == trainedOn(2));
  CHECK(trained == trainedOn(5));
  const std::unique_ptr<NetworkEngine> engine = makeCpuNetworkEngine();
  const NetworkCase made(*engine, 1, 24);
  CHECK(plainLoss(trained, made) < plainLoss(made.network, made) / 4);
}

}  // namespace cascade::test
