#include "trainer/mining/row_filter.hpp"

#include <algorithm>
#include <cfloat>

#include "features/vector_instructions.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/mining/row_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<int32_t, maxLanes>;
using Floats = hn::Rebind<float, Ints>;
using IntVector = hn::Vec<Ints>;
using FloatVector = hn::Vec<Floats>;
using Lanes = hn::Mask<Floats>;
using Node = RowFilter::Node;

int laneCount() { return static_cast<int>(hn::Lanes(Ints())); }

HWY_INLINE IntVector entries(const uint32_t* table, int offset) {
  return hn::LoadU(Ints(), reinterpret_cast<const int32_t*>(table + offset));
}

HWY_INLINE IntVector boxSums(const uint32_t* table, BoxCorners box) {
  return hn::Sub(hn::Sub(entries(table, box.origin), entries(table, box.alongWidth)),
                 hn::Sub(entries(table, box.alongHeight), entries(table, box.opposite)));
}

struct HaarLanes {
  const uint32_t* table;
  FloatVector normalisers;

  HWY_INLINE FloatVector box(const HaarTaps& taps, int i) const {
    return hn::Mul(hn::Set(Floats(), taps.weights[i]),
                   hn::ConvertTo(Floats(), boxSums(table, taps.boxes[i])));
  }

  HWY_INLINE Lanes goLeft(const Node& node) const {
    FloatVector sums = hn::Add(box(node.haar, 0), box(node.haar, 1));
    if (node.haar.weights[2] != 0) sums = hn::Add(sums, box(node.haar, 2));
    return hn::Le(hn::Div(sums, normalisers), hn::Set(Floats(), node.threshold));
  }
};

struct LbpLanes {
  const uint32_t* table;

  HWY_INLINE Lanes goLeft(const Node& node) const {
    const Ints d;
    const IntVector centre = boxSums(table, node.lbp.cell(1, 1));
    const auto darker = [&](int column, int row)
                            HWY_ATTR { return hn::Lt(boxSums(table, node.lbp.cell(column, row)), centre); };
    // The code is never formed: its three high bits choose a word, and the five low ones shift that word.
    const auto topRight = darker(2, 0);
    const auto top = darker(1, 0);
    const auto pair = [&](int first) HWY_ATTR {
      return hn::IfThenElse(topRight, hn::Set(d, static_cast<int32_t>(node.leftCodes.words[first])),
                            hn::Set(d, static_cast<int32_t>(node.leftCodes.words[first + 1])));
    };
    IntVector word = hn::IfThenElse(darker(0, 0), hn::IfThenElse(top, pair(0), pair(2)),
                                    hn::IfThenElse(top, pair(4), pair(6)));
    word = hn::IfThenElse(darker(2, 1), hn::ShiftLeft<16>(word), word);
    word = hn::IfThenElse(darker(2, 2), hn::ShiftLeft<8>(word), word);
    word = hn::IfThenElse(darker(1, 2), hn::ShiftLeft<4>(word), word);
    word = hn::IfThenElse(darker(0, 2), hn::ShiftLeft<2>(word), word);
    word = hn::IfThenElse(darker(0, 1), hn::ShiftLeft<1>(word), word);
    return hn::RebindMask(Floats(), hn::Lt(word, hn::Zero(d)));
  }
};

HWY_INLINE FloatVector leaves(const Node& node, Lanes left) {
  return hn::IfThenElse(left, hn::Set(Floats(), node.leaf[0]), hn::Set(Floats(), node.leaf[1]));
}

template <class Features>
HWY_INLINE FloatVector stageSums(const Features& features, const Node* nodes, FlatStage stage, Lanes alive) {
  const Ints d;
  FloatVector sums = hn::Zero(Floats());
  if (stage.stumpsOnly) {
    for (int i = stage.firstNode; i < stage.endNode; ++i)
      sums = hn::Add(sums, leaves(nodes[i], features.goLeft(nodes[i])));
    return sums;
  }
  IntVector at = hn::IfThenElse(hn::RebindMask(d, alive), hn::Set(d, stage.firstNode), hn::Set(d, -1));
  for (int i = stage.firstNode; i < stage.endNode; ++i) {
    const auto here = hn::Eq(at, hn::Set(d, i));
    if (hn::AllFalse(d, here)) continue;
    const Lanes left = features.goLeft(nodes[i]);
    sums = hn::Add(sums, hn::IfThenElseZero(hn::RebindMask(Floats(), here), leaves(nodes[i], left)));
    const IntVector next =
        hn::IfThenElse(hn::RebindMask(d, left), hn::Set(d, nodes[i].next[0]), hn::Set(d, nodes[i].next[1]));
    at = hn::IfThenElse(here, next, at);
  }
  return sums;
}

template <class Features>
HWY_INLINE Lanes survivors(const Features& features, const RowFilter::Program& program, Lanes alive) {
  for (const FlatStage& stage : program.stages) {
    const FloatVector sums = stageSums(features, program.nodes.data(), stage, alive);
    alive = hn::And(alive, hn::Ge(sums, hn::Set(Floats(), stage.passMark)));
    if (hn::AllFalse(Floats(), alive)) break;
  }
  return alive;
}

HWY_INLINE FloatVector normalisersAt(const uint32_t* table, IntegralLayout layout, Size window) {
  HWY_ALIGN float values[maxLanes];
  const int lanes = laneCount();
#pragma GCC unroll 1
  for (int i = 0; i < lanes; ++i)
    values[i] = TrainingRules::normaliser(windowContrast(table + i, layout, window));
  return hn::Load(Floats(), values);
}

void filterRow(const RowFilter::Program& program, const uint32_t* row, const RowFilter::Columns& columns,
               std::vector<int>& kept) {
  for (const int x : columns.vectorStarts) {
    const uint32_t* table = row + x;
    Lanes alive = hn::RebindMask(Floats(), hn::MaskFromVec(hn::LoadU(Ints(), columns.wanted.data() + x)));
    if (program.cascade.type == FeatureType::lbp) {
      alive = survivors(LbpLanes{table}, program, alive);
    } else {
      alive = survivors(HaarLanes{table, normalisersAt(table, program.layout, program.cascade.window)},
                        program, alive);
    }
    if (hn::AllFalse(Floats(), alive)) continue;
    uint8_t bits[8] = {};
    hn::StoreMaskBits(Floats(), alive, bits);
    for (int i = 0; i < laneCount(); ++i) {
      if ((bits[i / 8] >> (i % 8) & 1) != 0) kept.push_back(x + i);
    }
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(filterRow);
HWY_EXPORT(laneCount);

void RowFilter::prepare(CascadeView cascade, IntegralLayout layout) {
  program_.cascade = cascade;
  program_.layout = layout;
  program_.stages.assign(cascade.stages, cascade.stages + cascade.stageCount);
  program_.nodes.clear();
  for (FlatStage& stage : program_.stages) {
    double largestSum = std::abs(stage.passMark);
    for (int i = stage.firstNode; i < stage.endNode; ++i) {
      const FlatNode& node = cascade.nodes[i];
      program_.nodes.push_back({haarTaps(node.haar, layout),
                                lbpTaps(node.lbp, layout),
                                node.threshold,
                                node.leftCodes,
                                {node.next[0], node.next[1]},
                                {static_cast<float>(node.leaf[0]), static_cast<float>(node.leaf[1])}});
      largestSum += std::max(std::abs(node.leaf[0]), std::abs(node.leaf[1]));
    }
    stage.passMark -= static_cast<float>(largestSum * FLT_EPSILON * (stage.endNode - stage.firstNode + 2));
  }
}

void RowFilter::selectColumns(const std::vector<int>& positions, Columns& columns) {
  const int lanes = HWY_DYNAMIC_DISPATCH(laneCount)();
  columns.vectorStarts.clear();
  columns.wanted.assign(positions.empty() ? 0 : positions.back() + lanes, 0);
  for (const int x : positions) {
    columns.wanted[x] = -1;
    if (columns.vectorStarts.empty() || x >= columns.vectorStarts.back() + lanes)
      columns.vectorStarts.push_back(x);
  }
}

void RowFilter::run(const uint32_t* row, const Columns& columns, std::vector<int>& kept) const {
  HWY_DYNAMIC_DISPATCH(filterRow)(program_, row, columns, kept);
}

}  // namespace cascade
#endif
