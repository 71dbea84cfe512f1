#pragma once

// A cascade in the form that the CPU and the GPU run.

#include <vector>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// A stage's trees are threaded into one list: a leaf leads on to the root of the next tree.
struct FlatNode {
  HaarFeature haar;
  LbpFeature lbp;
  float threshold = 0;
  CodeSet leftCodes;
  int next[2] = {};     ///< left, then right; always a later node
  double leaf[2] = {};  ///< 0 on the way to an inner node
};

struct FlatStage {
  int firstNode = 0;
  int endNode = 0;
  float passMark = 0;
  bool stumpsOnly = true;
};

struct CascadeView {
  const FlatNode* nodes = nullptr;
  const FlatStage* stages = nullptr;
  int stageCount = 0;
  FeatureType type = FeatureType::haar;
  Size window;
  IntegralPlanes planes;

  /// Whether every stage passes the window whose first integral entry is at `table`.
  template <class Rules>
  HOST_DEVICE bool accepts(const uint32_t* table, IntegralLayout layout) const {
    if (type == FeatureType::lbp) {
      return passesStages([&](const FlatNode& node) {
        return node.leftCodes.contains(lbpCode(lbpTaps(node.lbp, layout), table));
      });
    }
    const float normaliser = Rules::normaliser(windowContrast(table, layout, window));
    return passesStages([&](const FlatNode& node) {
      return Rules::goesLeft(Rules::value(haarSum(haarTaps(node.haar, layout), table), normaliser),
                             node.threshold);
    });
  }

 private:
  template <class GoesLeft>
  HOST_DEVICE bool passesStages(GoesLeft goesLeft) const {
    for (int i = 0; i < stageCount; ++i) {
      const FlatStage stage = stages[i];
      double sum = 0;
      for (int at = stage.firstNode; at < stage.endNode;) {
        const FlatNode& node = nodes[at];
        const int side = goesLeft(node) ? 0 : 1;
        sum += node.leaf[side];
        // Among stumps the next node is known before this one's result, so its loads can start early.
        at = stage.stumpsOnly ? at + 1 : node.next[side];
      }
      if (sum < stage.passMark) return false;
    }
    return true;
  }
};

class FlatCascade {
 public:
  FlatCascade(const FeaturePool& pool, const std::vector<Stage>& stages);

  const std::vector<FlatNode>& nodes() const { return nodes_; }
  const std::vector<FlatStage>& stages() const { return stages_; }
  CascadeView view() const;

  /// Judges one window's pixels by the training rules. Safe to call from several threads.
  bool accepts(const uint8_t* pixels) const;

 private:
  void append(const FeaturePool& pool, const Tree& tree);

  FeatureParams params_;
  IntegralPlanes planes_;
  std::vector<FlatNode> nodes_;
  std::vector<FlatStage> stages_;
};

}  // namespace cascade
