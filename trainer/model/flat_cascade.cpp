#include "trainer/model/flat_cascade.hpp"

namespace cascade {

FlatCascade::FlatCascade(const FeaturePool& pool, const std::vector<Stage>& stages)
    : FlatCascade(pool.params(), stages, [&](int32_t number) { return featureOf(pool, number); }) {}

FlatCascade::FlatCascade(const FinishedModel& model)
    : FlatCascade(model.params.features, model.stages,
                  [&](int32_t number) { return model.features[number]; }) {}

FlatCascade::FlatCascade(const FeatureParams& params, const std::vector<Stage>& stages,
                         const FeatureList& featureNumbered)
    : params_(params), planes_{.squares = params_.type == FeatureType::haar} {
  for (const Stage& stage : stages) {
    const size_t first = nodes_.size();
    for (const Tree& tree : stage.trees) append(tree, featureNumbered);
    stages_.push_back({static_cast<int>(first), static_cast<int>(nodes_.size()), passMark(stage.threshold),
                       nodes_.size() - first == stage.trees.size()});
  }
}

void FlatCascade::append(const Tree& tree, const FeatureList& featureNumbered) {
  const auto root = static_cast<int>(nodes_.size());
  const int nextRoot = root + static_cast<int>(tree.nodes.size());
  for (const auto& [split, children] : tree.nodes) {
    FlatNode& node = nodes_.emplace_back();
    const Feature feature = featureNumbered(split.feature);
    node.haar = feature.haar;
    node.lbp = feature.lbp;
    node.threshold = split.threshold;
    node.leftCodes = split.leftCodes;
    for (int side = 0; side < 2; ++side) {
      const int child = children[side];
      node.next[side] = child > 0 ? root + child : nextRoot;
      node.leaf[side] = child > 0 ? 0 : tree.leaves[-child];
    }
    planes_.tilted |= node.haar.tilted;
  }
  nodes_.back().endsTree = true;
}

CascadeView FlatCascade::view() const {
  return {nodes_.data(), stages_.data(), static_cast<int>(stages_.size()),
          params_.type,  params_.window, planes_};
}

}  // namespace cascade
