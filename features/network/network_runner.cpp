#include "features/network/network_runner.hpp"

namespace cascade {

constexpr int cropsAtOnce = 1024;

NetworkRunner::NetworkRunner(NetworkEngine& engine, const Network& network)
    : engine_(engine),
      groupSize_(engine.cropsPerLane()),
      mostGroups_(cropsAtOnce / groupSize_),
      outputCount_(network.outputs()),
      network_(engine, network, groupSize_),
      plans_(allocateOn<CropPlan>(engine, cropsAtOnce)),
      outputs_(allocateOn<float>(engine, size_t{cropsAtOnce} * network_.outputPitch())) {}

const std::function<void()>& NetworkRunner::passOver(int groups) {
  std::function<void()>& pass = passes_[groups];
  if (pass) return pass;
  std::vector<Lane> lanes(std::min(groups, engine_.laneCount()));
  while (activations_.size() < lanes.size()) activations_.push_back(network_.allocateActivations());
  for (int group = 0; group < groups; ++group) {
    const size_t lane = group % lanes.size();
    const ptrdiff_t first = ptrdiff_t{group} * groupSize_;
    network_.addForwardPass(lanes[lane], plans_ + first, nullptr, activations_[lane],
                            outputs_ + first * network_.outputPitch());
  }
  return pass = engine_.prepare({{lanes}});
}

cv::Mat1f NetworkRunner::run(std::span<const CropPlan> crops) {
  const auto count = static_cast<int>(crops.size());
  cv::Mat1f outputs(count, network_.outputPitch());
  for (int first = 0; first < count; first += mostGroups_ * groupSize_) {
    const int taken = std::min(count - first, mostGroups_ * groupSize_);
    std::vector<CropPlan> plans(crops.begin() + first, crops.begin() + first + taken);
    plans.resize(roundUp(taken, groupSize_), crops[first]);
    engine_.upload(plans_, plans.data(), plans.size() * sizeof(CropPlan));
    passOver(divideUp(taken, groupSize_))();
    engine_.download(outputs[first], outputs_, taken * outputs.step[0]);
  }
  return count == 0 ? cv::Mat1f() : outputs.colRange(0, outputCount_);
}

}  // namespace cascade
