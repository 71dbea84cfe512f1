#include "trainer/model/model_writer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "trainer/model/names.hpp"
#include "trainer/model/xml_document.hpp"

namespace cascade {
namespace {

using Storage = cv::FileStorage;

/// OpenCV 3 writes an f32 with 17 digits and OpenCV 4 with 9. Widened, it comes out as the former.
double asStored(double value) { return static_cast<float>(value); }

void writeBoosting(Storage& out, const BoostParams& boosting) {
  out << "boostType" << nameOf(boosting.type) << "minHitRate" << asStored(boosting.minHitRate);
  out << "maxFalseAlarm" << asStored(boosting.maxFalseAlarmRate) << "weightTrimRate"
      << boosting.weightTrimRate;
  out << "maxDepth" << boosting.maxDepth;
}

void writeParams(Storage& out, const ModelParams& params, bool knowsTraining = true) {
  const auto& [features, boosting] = params;
  out << "stageType" << "BOOST" << "featureType" << nameOf(features.type);
  out << "height" << features.window.height << "width" << features.window.width << "stageParams" << "{";
  if (knowsTraining) writeBoosting(out, boosting);
  out << "maxWeakCount" << boosting.maxWeakCount << "}";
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
        out << name + "_val" << tree.leaves[-children[side]];
      }
    }
    out << "}";
  }
  out << "]";
}

}  // namespace

std::string paramsXml(const ModelParams& params) {
  return xmlDocument("params", [&](Storage& out) { writeParams(out, params); });
}

std::string stageXml(const Stage& stage, size_t number, FeatureType type) {
  return xmlDocument(fmt::format("stage{}", number), [&](Storage& out) { writeStage(out, stage, type); });
}

std::string cascadeXml(const FinishedModel& model) {
  ModelParams params = model.params;
  // Some readers size their arrays by this.
  if (!model.knowsTraining) params.boosting.maxWeakCount = 0;
  for (const Stage& stage : model.stages) {
    params.boosting.maxWeakCount =
        std::max(params.boosting.maxWeakCount, static_cast<int>(stage.trees.size()));
  }
  return xmlDocument("cascade", [&](Storage& out) {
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
  return xmlDocument("cascade", fill, "opencv-haar-classifier");
}

}  // namespace cascade
