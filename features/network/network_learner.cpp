#include "features/network/network_learner.hpp"

#include <algorithm>

namespace cascade {

NetworkLearner::NetworkLearner(NetworkEngine& engine, const Network& start, int batchSize)
    : engine_(engine),
      groups_(batchSize / groupSize),
      classes_(start.outputs() - boxOutputs),
      network_(engine, start, groupSize),
      plans_(allocateOn<CropPlan>(engine, batchSize)),
      lightings_(allocateOn<Lighting>(engine, batchSize)),
      targets_(allocateOn<Target>(engine, batchSize)),
      rates_(allocateOn<Rates>(engine, 1)) {
  std::vector<Lane> transposing;
  std::vector<Lane> updates;
  for (const PlacedLayer& layer : network_.layers()) {
    const size_t count = layer.parameterCount();
    transposed_.push_back(allocateOn<float>(engine, count));
    groupGradients_.push_back(allocateOn<float>(engine, count * groups_));
    gradients_.push_back(allocateOn<float>(engine, count));
    averages_.push_back(allocateOn<float>(engine, count));
    transposing.push_back(
        {{Transpose{layer.shape.outputs, layer.shape.fanIn(), layer.weights, transposed_.back()}}});
    updates.push_back(updateOf(updates.size()));
  }
  std::vector<Lane> passes(std::min(groups_, engine.laneCount()));
  for (int lane = 0; lane < std::ssize(passes); ++lane) {
    const Scratch scratch = allocateScratch();
    for (int group = lane; group < groups_; group += static_cast<int>(passes.size()))
      addGroup(passes[lane], group, scratch);
  }
  step_ = engine.prepare({{transposing, passes, updates}});
}

void NetworkLearner::step(const Batch& batch, const Rates& rates) {
  const size_t size = batch.plans.size();
  engine_.upload(plans_, batch.plans.data(), size * sizeof(CropPlan));
  engine_.upload(lightings_, batch.lightings.data(), size * sizeof(Lighting));
  engine_.upload(targets_, batch.targets.data(), size * sizeof(Target));
  engine_.upload(rates_, &rates, sizeof rates);
  step_();
}

const int* NetworkLearner::multiples(int step, int count) {
  const int*& table = multiples_[{step, count}];
  if (table != nullptr) return table;
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = i * step;
  return table = copiedTo(engine_, values);
}

NetworkLearner::Scratch NetworkLearner::allocateScratch() const {
  Scratch scratch{network_.allocateActivations(),
                  allocateOn<float>(engine_, size_t{groupSize} * network_.outputPitch()),
                  {}};
  size_t patchValues = 0;
  for (const PlacedLayer& layer : network_.layers()) {
    const auto pixels = static_cast<size_t>(layer.pixels);
    scratch.outputGradients.push_back(allocateOn<float>(engine_, pixels * layer.shape.outputs));
    patchValues = std::max(patchValues, pixels * layer.shape.fanIn());
  }
  scratch.patchGradients = allocateOn<float>(engine_, patchValues);
  return scratch;
}

void NetworkLearner::addGroup(Lane& lane, int group, const Scratch& scratch) {
  const std::vector<PlacedLayer>& layers = network_.layers();
  const std::vector<float*>& inputs = scratch.activations.inputs;
  const int first = group * groupSize;
  network_.addForwardPass(lane, plans_ + first, lightings_ + first, scratch.activations, scratch.outputs);
  lane.push_back({LossGradient{groupSize, classes_, network_.outputPitch(), targets_ + first, scratch.outputs,
                               scratch.outputGradients.back()}});
  for (size_t i = layers.size() - 1; i > 0; --i) {
    const auto& [shape, side, pixels, weights, patchOffsets, tapOffsets] = layers[i];
    lane.push_back({Product{.rows = pixels,
                            .columns = shape.fanIn(),
                            .depth = shape.outputs,
                            .left = scratch.outputGradients[i],
                            .rowOffsets = multiples(shape.outputs, pixels),
                            .depthOffsets = multiples(1, shape.outputs),
                            .right = transposed_[i],
                            .out = scratch.patchGradients}});
    lane.push_back(
        {FoldPatches{layers[i - 1].pixels, shape.inputs, side, shape.sideAfter(side), shape.kernel,
                     shape.stride, scratch.patchGradients, inputs[i], scratch.outputGradients[i - 1]}});
  }
  // In one step, since each alone is too small to fill a GPU.
  std::vector<Task>& weightGradients = lane.emplace_back();
  for (size_t i = 0; i < layers.size(); ++i) {
    const PlacedLayer& layer = layers[i];
    float* out = groupGradients_[i] + ptrdiff_t{group} * layer.parameterCount();
    weightGradients.emplace_back(Product{.rows = layer.shape.fanIn(),
                                         .columns = layer.shape.outputs,
                                         .depth = layer.pixels,
                                         .left = inputs[i],
                                         .rowOffsets = layer.tapOffsets,
                                         .depthOffsets = layer.patchOffsets,
                                         .right = scratch.outputGradients[i],
                                         .out = out,
                                         .columnSums = out + layer.weightCount(),
                                         .rowsAreNeighbours = true});
  }
}

Lane NetworkLearner::updateOf(size_t layer) {
  const PlacedLayer& placed = network_.layers()[layer];
  const auto fresh = [&](int count) { return allocateOn<float>(engine_, count); };
  const int forMuon = layer + 1 == network_.layers().size() ? 0 : placed.weightCount();
  const int forAdam = placed.parameterCount() - forMuon;
  float* gradients = gradients_[layer];
  Lane lane{{SumGroups{placed.parameterCount(), groups_, groupGradients_[layer], gradients}},
            {AdamStep{forAdam, rates_, gradients + forMuon, fresh(forAdam), fresh(forAdam),
                      placed.weights + forMuon, averages_[layer] + forMuon}}};
  if (forMuon == 0) return lane;
  float* directions = fresh(forMuon);
  lane.push_back({Momentum{forMuon, gradients, fresh(forMuon), directions}});
  const float* even = addOrthogonalisation(lane, directions, placed.shape.fanIn(), placed.shape.outputs);
  lane.push_back({Descend{forMuon, rates_, even, placed.weights, averages_[layer]}});
  return lane;
}

/// Newton–Schulz: X becomes aX + X(bG + cG²), where G = XᵀX, until its singular values are near 1.
const float* NetworkLearner::addOrthogonalisation(Lane& lane, float* matrix, int rows, int columns) {
  constexpr float a = 3.4445F, b = -4.775F, c = 2.0315F;
  constexpr int iterations = 5;
  const auto fresh = [&](size_t height) { return allocateOn<float>(engine_, height * columns); };
  float* moments = fresh(2);
  float* gram = fresh(columns);
  float* polynomial = fresh(columns);
  float* next = fresh(rows);
  const int* ones = multiples(1, columns);
  const int* pitches = multiples(columns, std::max(rows, columns));
  lane.push_back({ColumnMoments{1, columns, rows, matrix, moments}});
  lane.push_back({EvenColumns{rows, columns, moments, matrix}});
  for (int i = 0; i < iterations; ++i) {
    Product gramOf{columns, columns, rows, matrix, ones, pitches, matrix, gram};
    gramOf.rowsAreNeighbours = true;
    lane.push_back({gramOf});
    lane.push_back(
        {Product{columns, columns, columns, gram, pitches, ones, gram, polynomial, gram, columns, c, b}});
    lane.push_back(
        {Product{rows, columns, columns, matrix, pitches, ones, polynomial, next, matrix, columns, 1, a}});
    std::swap(matrix, next);
  }
  return matrix;
}

}  // namespace cascade
