#include "trainer/model/cascade.hpp"

#include <algorithm>
#include <functional>
#include <map>

namespace cascade {
namespace {

/// Lists the features in use, in the order of their present numbers, and renumbers the splits.
std::vector<Feature> renumber(std::vector<Stage>& stages,
                              const std::function<Feature(int32_t)>& featureNumbered) {
  std::map<int32_t, std::vector<Split*>> uses;
  for (Stage& stage : stages) {
    for (Tree& tree : stage.trees) {
      for (TreeNode& node : tree.nodes) uses[node.split.feature].push_back(&node.split);
    }
  }
  std::vector<Feature> features;
  for (const auto& [number, splits] : uses) {
    for (Split* split : splits) split->feature = static_cast<int32_t>(features.size());
    features.push_back(featureNumbered(number));
  }
  return features;
}

FinishedModel joined(FinishedModel first, FinishedModel second) {
  for (Stage& stage : second.stages) {
    for (Tree& tree : stage.trees) {
      for (TreeNode& node : tree.nodes) node.split.feature += static_cast<int32_t>(first.features.size());
    }
    first.stages.push_back(std::move(stage));
  }
  first.features.insert(first.features.end(), second.features.begin(), second.features.end());
  first.knowsTraining = false;  // no one set of settings describes both parts
  return first;
}

}  // namespace

Feature featureOf(const FeaturePool& pool, int32_t number) {
  return pool.params().type == FeatureType::haar ? Feature{pool.haar(number), {}}
                                                 : Feature{{}, pool.lbp(number)};
}

FinishedModel finishedModel(const Cascade& cascade) {
  const FeaturePool pool(cascade.params.features);
  FinishedModel model{cascade.params, true, cascade.stages, {}};
  model.features = renumber(model.stages, [&](int32_t number) { return featureOf(pool, number); });
  return cascade.base ? joined(*cascade.base, std::move(model)) : model;
}

FinishedModel firstStages(FinishedModel model, size_t count) {
  model.stages.resize(count);
  model.features = renumber(model.stages, [&](int32_t number) { return model.features[number]; });
  return model;
}

bool isZeroSum(const FinishedModel& model) {
  return std::ranges::all_of(model.features, [](const Feature& feature) {
    double sum = 0;
    for (int i = 0; i < 3; ++i)
      sum += double{feature.haar.weights[i]} * feature.haar.boxes[i].width * feature.haar.boxes[i].height;
    return std::abs(sum) < 0.01;
  });
}

}  // namespace cascade
