#include "trainer/model/model_files.hpp"

#include <fmt/format.h>

#include "samples/io/xml_file.hpp"
#include "trainer/model/names.hpp"

namespace cascade {
namespace {

using Storage = cv::FileStorage;

/// A number as OpenCV 3 spells it, which later releases do otherwise. OpenCV would put quotes around that
/// text, so it gets a ~ at the start in place of its point, and `modelDocument` moves that back.
std::string spelt(double value) {
  const bool isWhole = std::abs(value) <= INT32_MAX && value == std::trunc(value);
  std::string text = isWhole ? fmt::format("~{}", static_cast<int>(value)) : fmt::format("~{:.16e}", value);
  std::erase(text, '.');
  return text;
}

std::string asStored(double value) { return spelt(static_cast<float>(value)); }

std::string modelDocument(const std::string& root, const std::function<void(Storage&)>& fill,
                          const std::string& typeName = {}) {
  std::string text = xmlDocument(root, fill, typeName);
  for (size_t mark = text.find('~'); mark != std::string::npos; mark = text.find('~', mark)) {
    const size_t end = text.find_first_not_of("-0123456789", mark + 1);
    const size_t wholeLength = end - mark - 1 - (text[end] == 'e' ? 16 : 0);
    text.replace(mark, wholeLength + 1, text.substr(mark + 1, wholeLength) + ".");
  }
  return text;
}

void writeBoosting(Storage& out, const BoostParams& boosting) {
  out << "boostType" << nameOf(boosting.type) << "minHitRate" << asStored(boosting.minHitRate);
  out << "maxFalseAlarm" << asStored(boosting.maxFalseAlarmRate) << "weightTrimRate"
      << spelt(boosting.weightTrimRate);
}

void writeParams(Storage& out, const ModelParams& params, bool knowsTraining = true) {
  const auto& [features, boosting] = params;
  out << "stageType" << "BOOST" << "featureType" << nameOf(features.type);
  out << "height" << features.window.height << "width" << features.window.width << "stageParams" << "{";
  if (knowsTraining) writeBoosting(out, boosting);
  // cv::cuda takes a model for stumps only if it says so here.
  out << "maxDepth" << boosting.maxDepth << "maxWeakCount" << boosting.maxWeakCount << "}";
  out << "featureParams" << "{" << "maxCatCount" << (features.type == FeatureType::lbp ? lbpCodeCount : 0);
  out << "featSize" << 1;
  if (knowsTraining && features.type == FeatureType::haar) out << "mode" << nameOf(features.mode);
  out << "}";
}

void writeStage(Storage& out, const Stage& stage, FeatureType type) {
  out << "maxWeakCount" << static_cast<int>(stage.trees.size()) << "stageThreshold"
      << asStored(stage.threshold);
  out << "weakClassifiers" << "[";
  for (const Tree& tree : stage.trees) {
    out << "{" << "internalNodes" << "[:";
    for (const auto& [split, children] : tree.nodes) {
      out << children[0] << children[1] << split.feature;
      if (type == FeatureType::haar) {
        out << asStored(split.threshold);
      } else {
        for (const uint32_t word : split.leftCodes.words) out << static_cast<int32_t>(word);
      }
    }
    out << "]" << "leafValues" << "[:";
    for (const double leaf : tree.leaves) out << asStored(leaf);
    out << "]" << "}";
  }
  out << "]";
}

/// A node's children come after it.
int depthOf(const Tree& tree) {
  std::vector<int> depths(tree.nodes.size(), 1);
  for (size_t node = 0; node < depths.size(); ++node) {
    for (const int child : tree.nodes[node].children) {
      if (child > 0) depths[child] = depths[node] + 1;
    }
  }
  return std::ranges::max(depths);
}

void writeBox(Storage& out, Rect box) { out << box.x << box.y << box.width << box.height; }

void writeFeature(Storage& out, FeatureType type, const Feature& feature) {
  out << "{";
  if (type == FeatureType::lbp) {
    writeBox(out << "rect" << "[:", feature.lbp.cell);
    out << "]";
  } else {
    const HaarFeature& haar = feature.haar;
    out << "rects" << "[";
    for (int i = 0; i < haar.boxCount(); ++i) {
      writeBox(out << "[:", haar.boxes[i]);
      out << asStored(haar.weights[i]) << "]";
    }
    out << "]" << "tilted" << (haar.tilted ? 1 : 0);
  }
  out << "}";
}

void writeOldFormatTree(Storage& out, const std::vector<Feature>& features, const Tree& tree) {
  out << "[";
  for (const auto& [split, children] : tree.nodes) {
    writeFeature(out << "{" << "feature", FeatureType::haar, features[split.feature]);
    out << "threshold" << asStored(split.threshold);
    for (int side = 0; side < 2; ++side) {
      const std::string name = side == 0 ? "left" : "right";
      if (children[side] > 0) {
        out << name + "_node" << children[side];
      } else {
        out << name + "_val" << spelt(tree.leaves[-children[side]]);
      }
    }
    out << "}";
  }
  out << "]";
}

}  // namespace

std::string paramsXml(const ModelParams& params) {
  return modelDocument("params", [&](Storage& out) { writeParams(out, params); });
}

std::string stageXml(const Stage& stage, size_t number, FeatureType type) {
  return modelDocument(fmt::format("stage{}", number), [&](Storage& out) { writeStage(out, stage, type); });
}

std::string cascadeXml(const FinishedModel& model) {
  ModelParams params = model.params;
  // Some readers size their arrays by this.
  if (!model.knowsTraining) params.boosting.maxWeakCount = params.boosting.maxDepth = 0;
  for (const Stage& stage : model.stages) {
    for (const Tree& tree : stage.trees)
      params.boosting.maxDepth = std::max(params.boosting.maxDepth, depthOf(tree));
    params.boosting.maxWeakCount =
        std::max(params.boosting.maxWeakCount, static_cast<int>(stage.trees.size()));
  }
  return modelDocument("cascade", [&](Storage& out) {
    writeParams(out, params, model.knowsTraining);
    out << "stageNum" << static_cast<int>(model.stages.size()) << "stages" << "[";
    for (size_t i = 0; i < model.stages.size(); ++i) {
      out.writeComment(fmt::format("stage {}", i));
      writeStage(out << "{", model.stages[i], params.features.type);
      out << "}";
    }
    out << "]" << "features" << "[";
    for (const Feature& feature : model.features) writeFeature(out, params.features.type, feature);
    out << "]";
  });
}

std::string oldFormatCascadeXml(const FinishedModel& model) {
  const auto fill = [&](Storage& out) {
    const Size window = model.params.features.window;
    out << "size" << "[:" << window.width << window.height << "]" << "stages" << "[";
    for (int parent = -1; const Stage& stage : model.stages) {
      out << "{" << "trees" << "[";
      for (const Tree& tree : stage.trees) writeOldFormatTree(out, model.features, tree);
      out << "]" << "stage_threshold" << asStored(stage.threshold) << "parent" << parent++ << "next" << -1
          << "}";
    }
    out << "]";
  };
  return modelDocument("cascade", fill, "opencv-haar-classifier");
}

}  // namespace cascade
