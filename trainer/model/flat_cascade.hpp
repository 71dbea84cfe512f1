#pragma once

// A cascade in plain arrays, which a GPU can read too. To evaluate it, see placed_cascade.hpp.

#include <functional>

#include "trainer/model/cascade.hpp"

namespace cascade {

/// A tree node. A stage's trees are chained into one list: a leaf leads on to the root of the next tree.
struct FlatNode {
  HaarFeature haar;
  LbpFeature lbp;
  float threshold = 0;
  CodeSet leftCodes;
  int next[2] = {};     ///< left, then right; always a later node
  double leaf[2] = {};  ///< 0 on the way to an inner node
  bool endsTree = false;
};

struct FlatStage {
  int firstNode = 0;
  int endNode = 0;
  float passMark = 0;
  bool stumpsOnly = true;

  /// Sums the leaves in f64 and in order, as OpenCV does. `goesLeft` takes a node's number.
  template <class GoesLeft>
  HOST_DEVICE bool passes(const FlatNode* nodes, GoesLeft goesLeft) const {
    double sum = 0;
    for (int at = firstNode; at < endNode;) {
      const int side = goesLeft(at) ? 0 : 1;
      sum += nodes[at].leaf[side];
      // Among stumps the next node is known before this one's result, so its loads can start early.
      at = stumpsOnly ? at + 1 : nodes[at].next[side];
    }
    return sum >= passMark;
  }
};

struct CascadeView {
  const FlatNode* nodes = nullptr;
  const FlatStage* stages = nullptr;
  int stageCount = 0;
  FeatureType type = FeatureType::haar;
  Size window;
  IntegralPlanes planes;
};

class FlatCascade {
 public:
  FlatCascade(const FeaturePool& pool, const std::vector<Stage>& stages);
  explicit FlatCascade(const FinishedModel& model);

  const std::vector<FlatNode>& nodes() const { return nodes_; }
  const std::vector<FlatStage>& stages() const { return stages_; }
  CascadeView view() const;

 private:
  using FeatureList = std::function<Feature(int32_t)>;

  FlatCascade(const FeatureParams& params, const std::vector<Stage>& stages,
              const FeatureList& featureNumbered);
  void append(const Tree& tree, const FeatureList& featureNumbered);

  FeatureParams params_;
  IntegralPlanes planes_;
  std::vector<FlatNode> nodes_;
  std::vector<FlatStage> stages_;
};

}  // namespace cascade
