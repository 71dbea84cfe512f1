#include "trainer/model/model_reader.hpp"

#include <limits>

#include "samples/errors.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"
#include "trainer/model/xml_storage.hpp"

namespace cascade {
namespace {

template <class Choice>
Choice readChoice(const XmlElement& parent, const std::string& name) {
  const std::string text = parent.text(name);
  const std::optional<Choice> choice = choiceNamed<Choice>(text);
  if (!choice)
    parent.reject(text == "HOG" ? std::string(whyNotHog) : fmt::format("<{}> cannot be {}", name, text));
  return *choice;
}

Tree readTree(const XmlElement& element, const FeaturePool& pool) {
  const bool lbp = pool.params().type == FeatureType::lbp;
  const size_t nodeLength = 3 + (lbp ? CodeSet::wordCount : 1);
  const std::vector<double> numbers = element.numbers("internalNodes");
  Tree tree{std::vector<TreeNode>(numbers.size() / nodeLength), element.numbers("leafValues")};
  if (tree.nodes.empty() || numbers.size() % nodeLength != 0 || tree.leaves.size() != tree.nodes.size() + 1) {
    element.reject(fmt::format("a tree with {} leaves and {} numbers for its nodes is not a {} tree",
                               tree.leaves.size(), numbers.size(), nameOf(pool.params().type)));
  }

  auto next = numbers.begin();
  const auto integer = [&](int64_t least, int64_t most, std::string_view what) {
    const double value = *next++;
    if (value < static_cast<double>(least) || value > static_cast<double>(most) ||
        value != std::floor(value)) {
      element.reject(fmt::format("{} {} is not a whole number from {} to {}", what, value, least, most));
    }
    return static_cast<int32_t>(value);
  };
  const auto nodeCount = static_cast<int>(tree.nodes.size());
  for (int at = 0; at < nodeCount; ++at) {
    auto& [split, children] = tree.nodes[at];
    for (int& child : children) {
      child = integer(-nodeCount, nodeCount - 1, "child");
      if (child > 0 && child <= at) element.reject("a tree's node leads back to an earlier one");
    }
    split.feature = integer(0, pool.size() - 1, "feature");
    if (lbp) {
      using Limits = std::numeric_limits<int32_t>;
      for (uint32_t& word : split.leftCodes.words) word = integer(Limits::min(), Limits::max(), "code set");
    } else {
      split.threshold = static_cast<float>(*next++);
    }
  }
  return tree;
}

}  // namespace

ModelParams readParams(const std::filesystem::path& path) {
  const XmlFile file(path);
  const XmlElement root = file.root();
  ModelParams params;
  params.features.type = readChoice<FeatureType>(root, "featureType");
  params.features.window = {root.integer("width"), root.integer("height")};
  if (params.features.type == FeatureType::haar) {
    params.features.mode = readChoice<HaarMode>(root.child("featureParams"), "mode");
  }
  const XmlElement stage = root.child("stageParams");
  params.boosting = {readChoice<BoostType>(stage, "boostType"),
                     static_cast<float>(stage.number("minHitRate")),
                     static_cast<float>(stage.number("maxFalseAlarm")),
                     stage.number("weightTrimRate"),
                     stage.integer("maxDepth"),
                     stage.integer("maxWeakCount")};
  try {
    checkLimits(params);
  } catch (const UsageError& error) {
    root.reject(error.what());
  }
  return params;
}

Stage readStage(const std::filesystem::path& path, const FeaturePool& pool) {
  const XmlFile file(path);
  const XmlElement root = file.root();
  Stage stage{{}, static_cast<float>(root.number("stageThreshold"))};
  for (const XmlElement& tree : root.items("weakClassifiers")) stage.trees.push_back(readTree(tree, pool));
  if (stage.trees.empty()) root.reject("the stage has no trees");
  return stage;
}

}  // namespace cascade
