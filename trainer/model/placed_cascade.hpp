#pragma once

// Evaluates a cascade's stages on a window of an integral image, on the CPU or a GPU. A cascade is "placed"
// once its features' corners have become offsets into one IntegralLayout, and its leaves fixed-point numbers.
// Integer sums can be formed in any order, so vector lanes or GPU threads can share a stage. The few sums
// that come too close to the pass mark (the stage's threshold) are formed again as OpenCV forms them.

#include "trainer/model/flat_cascade.hpp"

namespace cascade {

/// The test at one node: a placed Haar feature and its threshold.
struct HaarTest {
  BoxCorners boxes[3];
  float weights[3] = {};
  float threshold = 0;

  /// Whether the first two boxes share a side, which then need not be loaded twice.
  HOST_DEVICE bool sharesSide() const {
    return boxes[0].origin == boxes[1].origin && boxes[0].alongWidth == boxes[1].alongWidth;
  }
};

struct alignas(16) LbpTest {
  int columns[4] = {};
  int rows[4] = {};
  CodeSet leftCodes;

  HOST_DEVICE BoxCorners cell(int column, int row) const {
    return {columns[column] + rows[row], columns[column + 1] + rows[row], columns[column] + rows[row + 1],
            columns[column + 1] + rows[row + 1]};
  }
};

/// A node's `leaf` and `next` as in FlatNode, with the leaves in fixed point.
struct alignas(16) Branches {
  int leaf[2] = {};
  int next[2] = {};
};

struct PlacedStage : FlatStage {
  int firstTree = 0;
  int endTree = 0;
  int mark = 0;    ///< the pass mark in fixed point
  int doubt = 0;   ///< exceeds the rounding error of sum − mark; a closer sum is formed again exactly
  float unit = 0;  ///< the value of a fixed-point 1

  /// Whether the exact sum is surely on the same side of the pass mark as this fixed-point one.
  HOST_DEVICE bool isClear(int sum) const { return sum >= mark + doubt || sum < mark - doubt; }
  HOST_DEVICE float margin(int sum) const { return sum > mark ? static_cast<float>(sum - mark) * unit : 0; }
};

/// One window of an integral image, which decides the nodes' tests. `table` starts at the window's corner.
template <class Rules, class Table = const uint32_t*>
struct HaarWindow {
  const HaarTest* tests;
  Table table;
  float normaliser;

  HOST_DEVICE bool goesLeft(int node) const { return goesLeft(tests[node]); }
  HOST_DEVICE bool goesLeft(HaarTest test) const {
    return Rules::goesLeft(Rules::value(haarSum(test, table), normaliser), test.threshold);
  }
};

template <class Table = const uint32_t*>
struct LbpWindow {
  const LbpTest* tests;
  Table table;

  HOST_DEVICE bool goesLeft(int node) const {
    return tests[node].leftCodes.contains(lbpCode(tests[node], table));
  }
};

/// The evaluator. It only points to a PlacedCascade's arrays, or to their copies on a GPU.
struct PlacedView {
  const HaarTest* haar = nullptr;  ///< these four are indexed by node; only the tests of `type` exist
  const LbpTest* lbp = nullptr;
  const Branches* branches = nullptr;
  const FlatNode* nodes = nullptr;
  const int* roots = nullptr;  ///< each tree's first node, and then the end of the last
  const PlacedStage* stages = nullptr;
  int stageCount = 0;
  FeatureType type = FeatureType::haar;
  Size window;
  BoxCorners contrastCorners;
  int squares = 0;

  /// Sums the leaves of every `stride`-th tree of the stage, starting at its `offset`-th.
  template <class Window>
  HOST_DEVICE int partialSum(const Window& at, const PlacedStage& stage, int offset, int stride) const {
    int sum = 0;
    if (stage.stumpsOnly) {
      for (int node = stage.firstNode + offset; node < stage.endNode; node += stride) {
        const Branches both = branches[node];
        sum += at.goesLeft(node) ? both.leaf[0] : both.leaf[1];
      }
      return sum;
    }
    for (int tree = stage.firstTree + offset; tree < stage.endTree; tree += stride) {
      for (int node = roots[tree], end = roots[tree + 1]; node < end;) {
        const Branches both = branches[node];
        const bool left = at.goesLeft(node);
        sum += left ? both.leaf[0] : both.leaf[1];
        node = left ? both.next[0] : both.next[1];
      }
    }
    return sum;
  }

  /// The exact decision, given the whole stage's fixed-point sum.
  template <class Window>
  HOST_DEVICE bool passes(const Window& at, const PlacedStage& stage, int sum) const {
    if (stage.isClear(sum)) return sum > stage.mark;
    return stage.passes(nodes, [&](int node) { return at.goesLeft(node); });
  }
};

/// Owns the arrays of a placed cascade. It must be placed again whenever the layout changes.
class PlacedCascade {
 public:
  /// `dealtPitch` is the row length of a table whose columns are dealt (see `dealtColumn`), and otherwise 0.
  void place(CascadeView cascade, IntegralLayout layout, int dealtPitch = 0);

  /// The view is valid while this object and the flat cascade live.
  PlacedView view() const;

  std::vector<HaarTest> haar;
  std::vector<LbpTest> lbp;
  std::vector<Branches> branches;
  std::vector<int> roots;
  std::vector<PlacedStage> stages;

 private:
  void placeFeature(const FlatNode& node);
  void placeStage(const FlatStage& stage);
  int dealt(int offset) const;
  BoxCorners corners(Rect box, bool tilted) const;

  CascadeView cascade_;
  IntegralLayout layout_;
  int dealtPitch_ = 0;
};

}  // namespace cascade
