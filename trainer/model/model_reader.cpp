#include "trainer/model/model_files.hpp"

#include "features/base/files.hpp"
#include "features/base/text.hpp"
#include "samples/io/xml_file.hpp"
#include "trainer/model/limits.hpp"
#include "trainer/model/names.hpp"

namespace cascade {
namespace {

template <class Choice>
Choice readChoice(const XmlElement& parent, const char* name) {
  const std::string text = parent.text(name);
  const std::optional<Choice> choice = choiceNamed<Choice>(text);
  if (!choice) {
    parent.child(name).reject(text == "HOG" ? std::string(whyNotHog)
                                            : fmt::format("<{}> cannot be {}", name, shortened(text)));
  }
  return *choice;
}

int32_t wholeNumber(const XmlElement& at, std::string_view what, double value, int64_t least, int64_t most) {
  if (value < static_cast<double>(least) || value > static_cast<double>(most) || value != std::floor(value)) {
    at.reject(fmt::format("{} {} is not a whole number from {} to {}", what, value, least, most));
  }
  return static_cast<int32_t>(value);
}

double withinFloat(const XmlElement& at, double value) {
  if (std::abs(value) > FLT_MAX) at.reject(fmt::format("{} is too large", value));
  return value;
}

float readFloat(const XmlElement& parent, const char* name) {
  return static_cast<float>(withinFloat(parent, parent.number(name)));
}

int readChild(const XmlElement& at, double value, int node, int nodeCount) {
  const int child = wholeNumber(at, "child", value, -nodeCount, nodeCount - 1);
  if (child > 0 && child <= node) at.reject("a tree's node leads back to an earlier one");
  return child;
}

Tree readTree(const XmlElement& element, FeatureType type, int64_t featureCount) {
  const bool lbp = type == FeatureType::lbp;
  const size_t nodeLength = 3 + (lbp ? CodeSet::wordCount : 1);
  const XmlElement at = element.child("internalNodes");
  const std::vector<double> numbers = at.numbers();
  Tree tree{std::vector<TreeNode>(numbers.size() / nodeLength), element.numbers("leafValues")};
  if (tree.nodes.empty() || numbers.size() % nodeLength != 0 || tree.leaves.size() != tree.nodes.size() + 1) {
    at.reject(fmt::format("a tree with {} leaves and {} numbers for its nodes is not a {} tree",
                          tree.leaves.size(), numbers.size(), nameOf(type)));
  }
  for (double& leaf : tree.leaves) leaf = static_cast<float>(withinFloat(element, leaf));
  auto next = numbers.begin();
  const auto nodeCount = static_cast<int>(tree.nodes.size());
  for (int node = 0; node < nodeCount; ++node) {
    auto& [split, children] = tree.nodes[node];
    for (int& child : children) child = readChild(at, *next++, node, nodeCount);
    split.feature = wholeNumber(at, "feature", *next++, 0, featureCount - 1);
    if (lbp) {
      for (uint32_t& word : split.leftCodes.words)
        word = wholeNumber(at, "code set", *next++, INT32_MIN, INT32_MAX);
    } else {
      split.threshold = static_cast<float>(withinFloat(at, *next++));
    }
  }
  return tree;
}

Stage readStageElement(const XmlElement& element, FeatureType type, int64_t featureCount) {
  Stage stage{{}, readFloat(element, "stageThreshold")};
  for (const XmlElement& tree : element.child("weakClassifiers").children())
    stage.trees.push_back(readTree(tree, type, featureCount));
  if (stage.trees.empty()) element.reject("the stage has no trees");
  return stage;
}

ModelParams readParamsElement(const XmlElement& root, bool withTraining) {
  ModelParams params;
  params.features.type = readChoice<FeatureType>(root, "featureType");
  params.features.window = {root.integer("width"), root.integer("height")};
  if (!withTraining) return params;
  if (params.features.type == FeatureType::haar)
    params.features.mode = readChoice<HaarMode>(root.child("featureParams"), "mode");
  const XmlElement stage = root.child("stageParams");
  params.boosting = {readChoice<BoostType>(stage, "boostType"),
                     readFloat(stage, "minHitRate"),
                     readFloat(stage, "maxFalseAlarm"),
                     stage.number("weightTrimRate"),
                     stage.integer("maxDepth"),
                     stage.integer("maxWeakCount")};
  return params;
}

/// `span` is how many such boxes must fit side by side. Tilted boxes are checked as upright, as OpenCV does.
Rect readBox(const XmlElement& at, const std::vector<double>& numbers, Size window, int span) {
  const int x = wholeNumber(at, "x", numbers[0], 0, window.width - 1);
  const int y = wholeNumber(at, "y", numbers[1], 0, window.height - 1);
  return {x, y, wholeNumber(at, "width", numbers[2], 0, (window.width - x) / span),
          wholeNumber(at, "height", numbers[3], 0, (window.height - y) / span)};
}

Feature readFeature(const XmlElement& element, const FeatureParams& params) {
  Feature feature;
  if (params.type == FeatureType::lbp) {
    const std::vector<double> numbers = element.numbers("rect");
    if (numbers.size() != 4) element.reject("<rect> should be 4 numbers");
    feature.lbp.cell = readBox(element, numbers, params.window, 3);
    return feature;
  }
  const std::vector<XmlElement> boxes = element.child("rects").children();
  if (boxes.empty() || boxes.size() > 3)
    element.reject(fmt::format("a feature has 1 to 3 boxes, not {}", boxes.size()));
  for (size_t i = 0; i < boxes.size(); ++i) {
    const std::vector<double> numbers = boxes[i].numbers();
    if (numbers.size() != 5) boxes[i].reject("a box should be 5 numbers");
    feature.haar.boxes[i] = readBox(boxes[i], numbers, params.window, 1);
    feature.haar.weights[i] = static_cast<float>(withinFloat(boxes[i], numbers[4]));
  }
  feature.haar.tilted = element.has("tilted") && element.integer("tilted") != 0;
  return feature;
}

Size validWindow(const XmlElement& at, double width, double height) {
  return {wholeNumber(at, "the width", width, 1, longestImageSide),
          wholeNumber(at, "the height", height, 1, longestImageSide)};
}

FinishedModel readNewFormat(const XmlElement& root) {
  // OpenCV's own models say little of how they were trained.
  const bool knowsTraining = root.has("stageParams") && root.child("stageParams").has("boostType") &&
                             root.has("featureParams") &&
                             (root.text("featureType") != "HAAR" || root.child("featureParams").has("mode"));
  FinishedModel model{readParamsElement(root, knowsTraining), knowsTraining, {}, {}};
  const FeatureParams& params = model.params.features;
  validWindow(root, params.window.width, params.window.height);
  for (const XmlElement& feature : root.child("features").children())
    model.features.push_back(readFeature(feature, params));
  bool stumpsOnly = true;
  for (const XmlElement& stage : root.child("stages").children()) {
    model.stages.push_back(readStageElement(stage, params.type, std::ssize(model.features)));
    for (const Tree& tree : model.stages.back().trees) stumpsOnly &= tree.nodes.size() == 1;
  }
  // OpenCV then ignores the child numbers, and takes the leaves as left and right.
  for (Stage& stage : model.stages) {
    for (Tree& tree : stage.trees) {
      if (stumpsOnly) tree.nodes[0] = {tree.nodes[0].split, {0, -1}};
    }
  }
  return model;
}

Tree readOldFormatTree(const XmlElement& element, FinishedModel& model) {
  const std::vector<XmlElement> nodes = element.children();
  const auto nodeCount = static_cast<int>(nodes.size());
  Tree tree;
  for (int number = 0; number < nodeCount; ++number) {
    const XmlElement& node = nodes[number];
    const auto childAt = [&](const char* inner, const char* leaf) {
      if (node.has(inner)) return wholeNumber(node, inner, node.number(inner), number + 1, nodeCount - 1);
      tree.leaves.push_back(withinFloat(node, node.number(leaf)));
      return 1 - static_cast<int>(tree.leaves.size());
    };
    tree.nodes.push_back({{static_cast<int32_t>(model.features.size()), readFloat(node, "threshold"), {}},
                          {childAt("left_node", "left_val"), childAt("right_node", "right_val")}});
    model.features.push_back(readFeature(node.child("feature"), model.params.features));
  }
  if (tree.leaves.size() != tree.nodes.size() + 1) element.reject("these nodes do not form a tree");
  return tree;
}

FinishedModel readOldFormat(const XmlElement& root) {
  const std::vector<double> size = root.numbers("size");
  if (size.size() != 2) root.reject("<size> should be 2 numbers");
  FinishedModel model{{}, false, {}, {}};
  model.params.features.window = validWindow(root, size[0], size[1]);
  for (const XmlElement& element : root.child("stages").children()) {
    if (element.has("next") && element.integer("next") != -1) {
      element.reject("the stages branch into a tree, which no other format can hold");
    }
    Stage stage{{}, readFloat(element, "stage_threshold")};
    for (const XmlElement& tree : element.child("trees").children())
      stage.trees.push_back(readOldFormatTree(tree, model));
    if (stage.trees.empty()) element.reject("the stage has no trees");
    model.stages.push_back(std::move(stage));
  }
  return model;
}

}  // namespace

ModelParams readParams(const std::filesystem::path& path) {
  const XmlFile file(path);
  const ModelParams params = readParamsElement(file.storageRoot(), true);
  try {
    requireTrainable(params);
  } catch (const UsageError& error) {
    file.storageRoot().reject(error.what());
  }
  return params;
}

Stage readStage(const std::filesystem::path& path, const FeaturePool& pool) {
  const XmlFile file(path);
  return readStageElement(file.storageRoot(), pool.params().type, pool.size());
}

FinishedModel readModel(const std::filesystem::path& path) {
  refuseHaarTraining(path);
  const XmlFile file(path);
  const XmlElement root = file.storageRoot();
  if (!root.has("stages"))
    root.reject("this is not a cascade. For params.xml and stageN.xml, name their folder");
  FinishedModel model = root.has("size") ? readOldFormat(root) : readNewFormat(root);
  if (model.stages.empty()) root.reject("the cascade has no stages");
  return model;
}

void refuseHaarTraining(const std::filesystem::path& path) {
  constexpr const char* stageName = "AdaBoostCARTHaarClassifier.txt";
  if (path.filename() != stageName && !isThere(path / stageName) && !isThere(path / "0" / stageName)) return;
  throw Error(
      "{} holds opencv_haartraining's text stages, which are not supported. The XML file that it wrote can "
      "be converted",
      path.string());
}

}  // namespace cascade
