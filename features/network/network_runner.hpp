#pragma once

#include <map>
#include <opencv2/core/mat.hpp>

#include "features/network/placed_network.hpp"

namespace cascade {

/// Runs a network on crops. It serves one thread at a time.
class NetworkRunner {
 public:
  /// `engine` must outlive this.
  NetworkRunner(NetworkEngine& engine, const Network& network);

  /// `network` must have the shape of the first.
  void load(const Network& network) { network_.load(network); }
  /// A row of outputs for each crop.
  cv::Mat1f run(std::span<const CropPlan> crops);

 private:
  const std::function<void()>& passOver(int groups);

  NetworkEngine& engine_;
  int groupSize_;
  int mostGroups_;
  int outputCount_;
  PlacedNetwork network_;
  CropPlan* plans_;
  float* outputs_;
  std::vector<PlacedNetwork::Activations> activations_;
  std::map<int, std::function<void()>> passes_;  ///< by their number of groups
};

}  // namespace cascade
