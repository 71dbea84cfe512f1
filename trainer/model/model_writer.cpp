#include "trainer/model/model_writer.hpp"

#include <fmt/format.h>

#include <map>

#include "trainer/model/names.hpp"
#include "trainer/model/xml_storage.hpp"

namespace cascade {
namespace {

using Storage = cv::FileStorage;

/// OpenCV 3 writes an f32 with 17 digits and OpenCV 4 with 9. Widened, it comes out as the former.
double asStored(double value) { return static_cast<float>(value); }

void writeParams(Storage& out, const ModelParams& params) {
  const auto& [features, boosting] = params;
  out << "stageType" << "BOOST" << "featureType" << nameOf(features.type);
  out << "height" << features.window.height << "width" << features.window.width;
  out << "stageParams" << "{" << "boostType" << nameOf(boosting.type);
  out << "minHitRate" << asStored(boosting.minHitRate) << "maxFalseAlarm"
      << asStored(boosting.maxFalseAlarmRate);
  out << "weightTrimRate" << boosting.weightTrimRate;
  out << "maxDepth" << boosting.maxDepth << "maxWeakCount" << boosting.maxWeakCount << "}";
  out << "featureParams" << "{" << "maxCatCount" << (features.type == FeatureType::lbp ? lbpCodeCount : 0);
  out << "featSize" << 1;
  if (features.type == FeatureType::haar) out << "mode" << nameOf(features.mode);
  out << "}";
}

void writeStage(Storage& out, const Stage& stage, FeatureType type, const std::function<int(int)>& renumber) {
  out << "maxWeakCount" << static_cast<int>(stage.trees.size()) << "stageThreshold"
      << asStored(stage.threshold);
  out << "weakClassifiers" << "[";
  for (const Tree& tree : stage.trees) {
    out << "{" << "internalNodes" << "[:";
    for (const auto& [split, children] : tree.nodes) {
      out << children[0] << children[1] << renumber(split.feature);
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

void writeBox(Storage& out, Rect box) { out << box.x << box.y << box.width << box.height; }

void writeFeature(Storage& out, const FeaturePool& pool, int index) {
  out << "{";
  if (pool.params().type == FeatureType::lbp) {
    writeBox(out << "rect" << "[:", pool.lbp(index).cell);
    out << "]";
  } else {
    const HaarFeature feature = pool.haar(index);
    out << "rects" << "[";
    for (int i = 0; i < feature.boxCount(); ++i) {
      writeBox(out << "[:", feature.boxes[i]);
      out << asStored(feature.weights[i]) << "]";
    }
    out << "]" << "tilted" << (feature.tilted ? 1 : 0);
  }
  out << "}";
}

void writeOldFormatTree(Storage& out, const FeaturePool& pool, const Tree& tree) {
  out << "[";
  for (const auto& [split, children] : tree.nodes) {
    writeFeature(out << "{" << "feature", pool, split.feature);
    out << "threshold" << asStored(split.threshold);
    for (int side = 0; side < 2; ++side) {
      const std::string name = side == 0 ? "left" : "right";
      if (children[side] > 0) {
        out << name + "_node" << children[side];
      } else {
        out << name + "_val" << tree.leaves[-children[side]];
      }
    }
    out << "}";
  }
  out << "]";
}

/// From the pool numbers of the features in use to their places in the file.
std::map<int, int> usedFeatures(const Cascade& cascade) {
  std::map<int, int> places;
  for (const Stage& stage : cascade.stages) {
    for (const Tree& tree : stage.trees) {
      for (const TreeNode& node : tree.nodes) places.emplace(node.split.feature, 0);
    }
  }
  for (int next = 0; auto& [feature, place] : places) place = next++;
  return places;
}

}  // namespace

std::string paramsXml(const ModelParams& params) {
  return xmlDocument("params", [&](Storage& out) { writeParams(out, params); });
}

std::string stageXml(const Stage& stage, size_t number, FeatureType type) {
  return xmlDocument(fmt::format("stage{}", number),
                     [&](Storage& out) { writeStage(out, stage, type, std::identity()); });
}

std::string cascadeXml(const Cascade& cascade) {
  const FeaturePool pool(cascade.params.features);
  const std::map<int, int> places = usedFeatures(cascade);
  return xmlDocument("cascade", [&](Storage& out) {
    writeParams(out, cascade.params);
    out << "stageNum" << static_cast<int>(cascade.stages.size()) << "stages" << "[";
    for (size_t i = 0; i < cascade.stages.size(); ++i) {
      out.writeComment(fmt::format("stage {}", i));
      writeStage(out << "{", cascade.stages[i], pool.params().type,
                 [&](int feature) { return places.at(feature); });
      out << "}";
    }
    out << "]" << "features" << "[";
    for (const auto& [feature, place] : places) writeFeature(out, pool, feature);
    out << "]";
  });
}

std::string oldFormatCascadeXml(const Cascade& cascade) {
  const FeaturePool pool(cascade.params.features);
  const auto fill = [&](Storage& out) {
    out << "size" << "[:" << pool.params().window.width << pool.params().window.height << "]" << "stages"
        << "[";
    for (int parent = -1; const Stage& stage : cascade.stages) {
      out << "{" << "trees" << "[";
      for (const Tree& tree : stage.trees) writeOldFormatTree(out, pool, tree);
      out << "]" << "stage_threshold" << asStored(stage.threshold) << "parent" << parent++ << "next" << -1
          << "}";
    }
    out << "]";
  };
  return xmlDocument("cascade", fill, "opencv-haar-classifier");
}

}  // namespace cascade
