#include "trainer/model/placed_cascade.hpp"

#include <algorithm>

namespace cascade {
namespace {

/// Corners of the same sign can swap places. This puts first those that the first two boxes share.
void alignCorners(HaarTest& test) {
  BoxCorners& whole = test.boxes[0];
  BoxCorners& part = test.boxes[1];
  const auto align = [&](int BoxCorners::* first, int BoxCorners::* second) {
    if (whole.*second != part.*second) return;
    std::swap(whole.*first, whole.*second);
    std::swap(part.*first, part.*second);
  };
  align(&BoxCorners::origin, &BoxCorners::opposite);
  align(&BoxCorners::alongWidth, &BoxCorners::alongHeight);
}

}  // namespace

void PlacedCascade::place(CascadeView cascade, IntegralLayout layout, int dealtPitch) {
  cascade_ = cascade;
  layout_ = layout;
  dealtPitch_ = dealtPitch;
  haar.clear();
  lbp.clear();
  branches.clear();
  stages.clear();
  roots.assign(1, 0);
  for (int i = 0; i < cascade.stageCount; ++i) placeStage(cascade.stages[i]);
}

int PlacedCascade::dealt(int offset) const {
  if (dealtPitch_ == 0) return offset;
  const int column = offset / layout_.x % dealtPitch_;
  return offset + (dealtColumn(column, dealtPitch_) - column) * layout_.x;
}

BoxCorners PlacedCascade::corners(Rect box, bool tilted) const {
  const BoxCorners plain = boxCorners(box, tilted, layout_);
  return {dealt(plain.origin), dealt(plain.alongWidth), dealt(plain.alongHeight), dealt(plain.opposite)};
}

void PlacedCascade::placeFeature(const FlatNode& node) {
  if (cascade_.type == FeatureType::haar) {
    HaarTest& test = haar.emplace_back();
    test.threshold = node.threshold;
    for (int i = 0; i < 3; ++i) {
      test.boxes[i] = corners(node.haar.boxes[i], node.haar.tilted);
      test.weights[i] = node.haar.weights[i];
    }
    return alignCorners(test);
  }
  LbpTest& test = lbp.emplace_back();
  test.leftCodes = node.leftCodes;
  const Rect cell = node.lbp.cell;
  for (int i = 0; i < 4; ++i) {
    test.columns[i] = dealt((cell.x + i * cell.width) * layout_.x);
    test.rows[i] = (cell.y + i * cell.height) * layout_.y;
  }
}

void PlacedCascade::placeStage(const FlatStage& stage) {
  double largest = std::abs(stage.passMark);
  for (int i = stage.firstNode; i < stage.endNode; ++i)
    largest += std::max(std::abs(cascade_.nodes[i].leaf[0]), std::abs(cascade_.nodes[i].leaf[1]));
  const double scale = largest > 0 ? (1 << 30) / largest : 1;
  const auto fixed = [&](double value) { return static_cast<int>(std::lrint(value * scale)); };

  const int firstTree = static_cast<int>(roots.size()) - 1;
  for (int i = stage.firstNode; i < stage.endNode; ++i) {
    const FlatNode& node = cascade_.nodes[i];
    placeFeature(node);
    branches.push_back({{fixed(node.leaf[0]), fixed(node.leaf[1])}, {node.next[0], node.next[1]}});
    if (node.endsTree) roots.push_back(i + 1);
  }
  const int endTree = static_cast<int>(roots.size()) - 1;
  stages.push_back({stage, firstTree, endTree, fixed(stage.passMark), (endTree - firstTree) / 2 + 2,
                    static_cast<float>(1 / scale)});
}

PlacedView PlacedCascade::view() const {
  return {.haar = haar.data(),
          .lbp = lbp.data(),
          .branches = branches.data(),
          .nodes = cascade_.nodes,
          .roots = roots.data(),
          .stages = stages.data(),
          .stageCount = cascade_.stageCount,
          .type = cascade_.type,
          .window = cascade_.window,
          .contrastCorners = corners(contrastBox(cascade_.window), false),
          .squares = layout_.squares};
}

}  // namespace cascade
