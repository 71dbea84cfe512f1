#include "tests/support/random_detector.hpp"

#include "tests/support/fixtures.hpp"
#include "trainer/detection/detection_model.hpp"

namespace cascade::test {

Network randomNetwork(int side, int channels, const std::vector<std::array<int, 3>>& hidden, int outputs,
                      cv::RNG& random) {
  Network network{side};
  const auto add = [&](int kernel, int stride, int count) {
    Layer layer{kernel, stride, channels, count};
    layer.weights.resize(static_cast<size_t>(layer.fanIn()) * count);
    layer.biases.resize(count);
    random.fill(layer.weights, cv::RNG::NORMAL, 0, std::sqrt(2.0 / layer.fanIn()));
    random.fill(layer.biases, cv::RNG::NORMAL, 0, 0.1);
    side = layer.sideAfter(side);
    channels = count;
    network.layers.push_back(layer);
  };
  for (const auto& [kernel, stride, count] : hidden) add(kernel, stride, count);
  add(side, 1, outputs);
  return network;
}

WholeDetector randomDetector(int channels, const std::vector<std::string>& labels, cv::RNG& random) {
  Cascade proposals{{{FeatureType::lbp, {15, 12}}, {}}, {}};
  const FeaturePool pool(proposals.params.features);
  for (int i = 0; i < 4; ++i) proposals.stages.push_back(randomStage(pool, 1, random));
  for (Stage& stage : proposals.stages) {
    for (Tree& tree : stage.trees) {
      for (double& leaf : tree.leaves) leaf = std::round(leaf / rankStep) * rankStep;
    }
  }
  const auto classes = static_cast<int>(labels.size());
  Network refiner = randomNetwork(16, channels, {{4, 2, 16}, {3, 2, 16}}, classes + 4, random);
  Layer& last = refiner.layers.back();
  for (size_t i = 0; i < last.weights.size(); ++i)
    last.weights[i] *= static_cast<int>(i % last.outputs) < classes ? 4 : 0.2F;
  std::fill_n(last.biases.begin(), classes, -2.F);
  std::ranges::copy(std::array{0.2F, 0.2F, 0.8F, 0.8F}, last.biases.begin() + classes);
  return {.proposals = finishedModel(proposals),
          .refiner = refiner,
          .labels = labels,
          .search = {{1.3, {18, 14}, {150, 120}}, 48, 0.45, 0.35, 0.25},
          .margin = 1.15,
          .context = 1.7,
          .source = "0123456789abcdef",
          .heldOut = HeldOutQuality{40, 7, 0.1 + 0.2, 1 / 3.0, 1e-7, 0.875, Measured::trialModel}};
}

Model modelWith(const WholeDetector& detector) {
  DetectionModel model("a random detector", firstStages(detector.proposals, 1));
  model.setWhole(std::make_shared<WholeDetector>(detector));
  return Model(model);
}

}  // namespace cascade::test
