#pragma once

#include <opencv2/imgproc.hpp>

#include "features/network/network_learner.hpp"
#include "features/network/network_runner.hpp"
#include "trainer/refiner/crop_pyramid.hpp"

namespace cascade::test {

/// A small network of a random shape, and a batch of crops of a random picture, in an engine's memory.
struct NetworkCase {
  NetworkCase(NetworkEngine& engine, int seed, int crops) : batch(crops) {
    cv::RNG random(seed + 1);
    const int classes = seed % 3 == 2 ? 14 : 1 + seed % 3;
    int channels = seed % 2 == 0 ? 1 : 3;
    int side = network.side = sideGranule * random.uniform(2, 4);
    picture.create(50, 70, CV_8UC(channels));
    random.fill(picture, cv::RNG::UNIFORM, 0, 256);
    for (int i = 0; i < 4; ++i) {
      Layer layer{std::min(side, random.uniform(2, 5)), i == 0 ? 2 : random.uniform(1, 3), channels,
                  channelGranule * random.uniform(1, 4)};
      if (i == 3) layer = {side, 1, channels, classes + boxOutputs};
      layer.weights.resize(static_cast<size_t>(layer.fanIn()) * layer.outputs);
      layer.biases.resize(layer.outputs);
      random.fill(layer.weights, cv::RNG::NORMAL, 0, std::sqrt(2.0 / layer.fanIn()));
      random.fill(layer.biases, cv::RNG::NORMAL, 0, 0.1);
      network.layers.push_back(layer);
      side = layer.sideAfter(side);
      channels = layer.outputs;
    }
    const PlacedPicture placed = PictureAtlas(engine).place(picture);
    for (int i = 0; i < crops; ++i) {
      const cv::Rect box{random.uniform(0, 40), random.uniform(0, 20), random.uniform(3, 24),
                         random.uniform(3, 24)};
      regions.push_back(box);
      batch.plans[i] = {
          CropRegion(box, 1, network.side, picture.size()).sourceIn(placed, network.side, false)};
      batch.targets[i] = {random.uniform(0, classes), static_cast<float>(i % 2), random.uniform(0.5F, 1.0F),
                          random.uniform(0.0F, 1.0F)};
      for (float& edge : batch.targets[i].box) edge = random.uniform(-1.0F, 1.0F);
    }
  }

  Network network;
  cv::Mat picture;
  std::vector<cv::Rect> regions;
  Batch batch;
};

/// After so many steps on one batch, in which one crop is relit and one pasted.
inline Network trainedBriefly(NetworkEngine& engine, int seed, int crops, int steps) {
  NetworkCase made(engine, seed, crops);
  made.batch.lightings[0] = {{0.8F, 1.1F, 1.3F}, 0.2F, -0.1F, 0.7F, 0.9F, 4, 7, 0.6F};
  made.batch.plans[1].backdrop = made.batch.plans[2].source;
  made.batch.plans[1].fade = 0.6F;
  NetworkLearner learner(engine, made.network, crops);
  for (int i = 0; i < steps; ++i) learner.step(made.batch, {0.02F, 0.003F, 0.001F, i == 0 ? 1 : 0.5F});
  return learner.averaged();
}

}  // namespace cascade::test
