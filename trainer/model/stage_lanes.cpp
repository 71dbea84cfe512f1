#include "trainer/model/stage_lanes.hpp"

#include <algorithm>
#include <bit>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/model/stage_lanes.cpp"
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
using Mask = hn::Mask<Ints>;
constexpr int intLanes = hn::MaxLanes(Ints());

int countLanes(bool isNarrow) { return isNarrow ? 2 * intLanes : intLanes; }

template <class Tag>
HWY_INLINE uint32_t bitsOf(Tag d, hn::Mask<Tag> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | static_cast<uint32_t>(bytes[3]) << 24;
}

template <class Rules>
HWY_INLINE void normaliseAs(const LaneCascade& cascade, std::span<LaneGroup> groups) {
  constexpr bool dropsFlat = std::is_same_v<Rules, DetectionRules>;
  const Rect box = contrastBox(cascade.placed.window);
  const BoxCorners corners = cascade.placed.contrastCorners;
  const float flatNormaliser = DetectionRules::flatNormaliser(cascade.placed.window);
  const double surelyFlat = 0.99 / flatNormaliser / flatNormaliser;
  for (LaneGroup& group : groups) {
    const uint32_t* HWY_RESTRICT table = static_cast<const uint32_t*>(cascade.table) + group.entry;
    const uint32_t* HWY_RESTRICT squares = table + cascade.placed.squares;
    float* HWY_RESTRICT normalisers = cascade.normalisers + group.window;
    double squared[intLanes];
    int64_t withContrast = 0;
#pragma GCC unroll 1
    for (int i = 0; i < intLanes; ++i) {
      squared[i] = squaredContrast(box, boxSum(table + i, corners), boxSum(squares + i, corners));
      withContrast += squared[i] > surelyFlat ? 1 : 0;
    }
    // Roots are slow, and much of a picture is flat.
    if (dropsFlat && withContrast == 0) {
      group.alive = 0;
      continue;
    }
#pragma GCC unroll 1
    for (int i = 0; i < intLanes; ++i) normalisers[i] = Rules::normaliser(std::sqrt(squared[i]));
    const Floats d;
    if (dropsFlat) group.alive &= bitsOf(d, hn::Lt(hn::LoadU(d, normalisers), hn::Set(d, flatNormaliser)));
  }
}

void normaliseLanes(const LaneCascade& cascade, std::span<LaneGroup> groups) {
  cascade.role == JudgeAs::trainer ? normaliseAs<TrainingRules>(cascade, groups)
                                   : normaliseAs<DetectionRules>(cascade, groups);
}

// A class of features decides a node for the windows of `groupCount` groups. A group has `partsEach` vectors
// of 32-bit lanes, and its lane i is in part i % `partsEach`.

/// Several groups go together, since loading a node takes as long as loading a group's corners.
template <class Rules, int count>
class Haar {
 public:
  static constexpr int groupCount = count;
  static constexpr int partsEach = 1;
  using Choice = Mask;

  HWY_INLINE Haar(const LaneCascade& cascade, const LaneGroup* groups) : tests_(cascade.placed.haar) {
    for (int i = 0; i < count; ++i) {
      tables_[i] = static_cast<const uint32_t*>(cascade.table) + groups[i].entry;
      normalisers_[i] = cascade.normalisers + groups[i].window;
    }
  }

  HWY_INLINE HaarWindow<Rules> window(int group, int lane) const {
    return {tests_, tables_[group] + lane, normalisers_[group][lane]};
  }

  HWY_INLINE void goLeft(int node, Mask* left) const {
    const Floats d;
    const HaarTest& test = tests_[node];
    FloatVector sums[count];
    if (test.sharesSide()) {
      for (int i = 0; i < count; ++i) {
        const IntVector side = nearSide(test.boxes[0], i);
        sums[i] = hn::Add(box(test, 0, i, side), box(test, 1, i, side));
      }
    } else {
      for (int i = 0; i < count; ++i) sums[i] = box(test, 0, i);
      for (int i = 0; i < count; ++i) sums[i] = hn::Add(sums[i], box(test, 1, i));
    }
    if (test.weights[2] != 0) {
      for (int i = 0; i < count; ++i) sums[i] = hn::Add(sums[i], box(test, 2, i));
    }
    const FloatVector threshold = hn::Set(d, test.threshold);
    for (int i = 0; i < count; ++i) {
      const FloatVector normalisers = hn::LoadU(d, normalisers_[i]);
      left[i] = hn::RebindMask(Ints(), std::is_same_v<Rules, TrainingRules>
                                           ? hn::Le(hn::Div(sums[i], normalisers), threshold)
                                           : hn::Lt(hn::Mul(sums[i], normalisers), threshold));
    }
  }

 private:
  HWY_INLINE IntVector difference(int group, int plus, int minus) const {
    const auto* table = reinterpret_cast<const int32_t*>(tables_[group]);
    return hn::Sub(hn::LoadU(Ints(), table + plus), hn::LoadU(Ints(), table + minus));
  }
  HWY_INLINE IntVector nearSide(const BoxCorners& corners, int group) const {
    return difference(group, corners.origin, corners.alongWidth);
  }
  HWY_INLINE FloatVector box(const HaarTest& test, int number, int group, IntVector side) const {
    const BoxCorners& corners = test.boxes[number];
    const IntVector sums = hn::Sub(side, difference(group, corners.alongHeight, corners.opposite));
    return hn::Mul(hn::Set(Floats(), test.weights[number]), hn::ConvertTo(Floats(), sums));
  }
  HWY_INLINE FloatVector box(const HaarTest& test, int number, int group) const {
    return box(test, number, group, nearSide(test.boxes[number], group));
  }

  const HaarTest* tests_;
  const uint32_t* tables_[count];
  const float* normalisers_[count];
};

template <class Entry>
class Lbp {
 public:
  static constexpr int groupCount = 1;
  static constexpr int partsEach = sizeof(int32_t) / sizeof(Entry);
  using Choice = IntVector;  ///< negative for the left

  HWY_INLINE Lbp(const LaneCascade& cascade, const LaneGroup* groups)
      : tests_(cascade.placed.lbp), table_(static_cast<const Entry*>(cascade.table) + groups->entry) {}

  HWY_INLINE LbpWindow<const Entry*> window(int /*group*/, int lane) const { return {tests_, table_ + lane}; }

#if HWY_TARGET == HWY_SCALAR
  HWY_INLINE void goLeft(int node, Choice* left) const {
    for (int i = 0; i < partsEach; ++i) left[i] = hn::Set(Ints(), window(0, i).goesLeft(node) ? -1 : 0);
  }
#else
  HWY_INLINE void goLeft(int node, Choice* left) const {
    using Entries = hn::Repartition<std::make_signed_t<Entry>, Ints>;
    using Vector = hn::Vec<Entries>;
    const Entries d;
    const LbpTest& test = tests_[node];
    struct Cells {
      Vector of[3];
    };
    const auto across = [&](int row) HWY_ATTR {
      const auto* line = reinterpret_cast<const hn::TFromD<Entries>*>(table_ + test.rows[row]);
      // Or the compiler adds up each corner's address on its own.
      asm("" : "+r"(line));
      Vector corners[4];
      for (int i = 0; i < 4; ++i) {
        corners[i] = hn::LoadU(d, line + test.columns[i]);
        // Each cell has one such corner, so its sum then orders rightly as a signed number.
        if (partsEach == 2 && row % 2 == 1 && i % 2 == 1) corners[i] = hn::Xor(corners[i], hn::SignBit(d));
      }
      return Cells{{hn::Sub(corners[1], corners[0]), hn::Sub(corners[2], corners[1]),
                    hn::Sub(corners[3], corners[2])}};
    };
    const Cells second = across(1);
    const Cells third = across(2);
    const Vector centre = hn::Sub(third.of[1], second.of[1]);
    const auto isDarker = [&](const Cells& top, const Cells& bottom, int column)
                              HWY_ATTR { return hn::Lt(hn::Sub(bottom.of[column], top.of[column]), centre); };
    // The code is never formed: its five high bits choose a byte of the set, and the others shift that byte.
    // This happens in each lane's top byte, so that the answer becomes its sign.
    const auto top = [&](int byte) HWY_ATTR {
      return hn::Set(d, static_cast<hn::TFromD<Entries>>(byte << 8 * (sizeof(Entry) - 1)));
    };
    const Cells first = across(0);
    auto index = hn::IfThenElse(isDarker(first, second, 1), top(7), top(15));
    index = hn::Sub(index, hn::IfThenElseZero(isDarker(first, second, 2), top(4)));
    index = hn::Sub(index, hn::IfThenElseZero(isDarker(second, third, 2), top(2)));
    const auto inLowerHalf = isDarker(first, second, 0);
    const auto byOne = isDarker(second, third, 0);
    const Cells fourth = across(3);
    index = hn::Sub(index, hn::IfThenElseZero(isDarker(third, fourth, 2), top(1)));
    const auto byteFrom = [&](int word) HWY_ATTR {
      return hn::TableLookupBytes(hn::LoadDup128(hn::RebindToUnsigned<Ints>(), test.leftCodes.words + word),
                                  index);
    };
    auto byte = hn::IfThenElse(inLowerHalf, byteFrom(0), byteFrom(4));
    byte = hn::Add(byte, hn::IfThenElseZero(byOne, byte));
    byte = hn::IfThenElse(isDarker(third, fourth, 1), hn::ShiftLeft<4>(byte), byte);
    byte = hn::IfThenElse(isDarker(third, fourth, 0), hn::ShiftLeft<2>(byte), byte);
    left[partsEach - 1] = hn::BitCast(Ints(), byte);
    if (partsEach == 2) left[0] = hn::ShiftLeft<16>(hn::BitCast(Ints(), byte));
  }
#endif

 private:
  const LbpTest* tests_;
  const Entry* table_;
};

HWY_INLINE IntVector pick(Mask left, const int* sides) {
  return hn::IfThenElse(left, hn::Set(Ints(), sides[0]), hn::Set(Ints(), sides[1]));
}

HWY_INLINE IntVector pick(IntVector left, const int* sides) {
#if HWY_TARGET == HWY_AVX2
  return hn::IfNegativeThenElse(left, hn::Set(Ints(), sides[0]), hn::Set(Ints(), sides[1]));
#else
  // With SSSE3, Highway 1.0's IfNegativeThenElse takes all the bits of a lane for the mask.
  return pick(hn::Lt(left, hn::Zero(Ints())), sides);
#endif
}

/// Adds the leaves of a stage of trees. Each lane follows its own way through the nodes.
template <class Features>
HWY_INLINE void addTrees(const Features& features, const Branches* branches, const PlacedStage& stage,
                         const LaneGroup* groups, IntVector* sums) {
  constexpr int partsEach = Features::partsEach;
  constexpr int parts = Features::groupCount * partsEach;
  const Ints d;
  // In small trees a node that no lane needs costs less than the mispredicted branch that would avoid it.
  const bool largeTrees = stage.endNode - stage.firstNode > 3 * (stage.endTree - stage.firstTree);
  const IntVector laneBits = hn::Shl(hn::Set(d, 1), hn::Mul(hn::Iota(d, 0), hn::Set(d, partsEach)));
  IntVector at[parts];
  for (int i = 0; i < parts; ++i) {
    const IntVector alive = hn::Set(d, static_cast<int32_t>(groups[i / partsEach].alive >> i % partsEach));
    at[i] = hn::IfThenElse(hn::TestBit(alive, laneBits), hn::Set(d, stage.firstNode), hn::Set(d, -1));
  }
  for (int node = stage.firstNode; node < stage.endNode; ++node) {
    const auto isHere = [&](int i) HWY_ATTR { return hn::Eq(at[i], hn::Set(d, node)); };
    if (largeTrees) {
      Mask any = isHere(0);
      for (int i = 1; i < parts; ++i) any = hn::Or(any, isHere(i));
      if (hn::AllFalse(d, any)) continue;
    }
    typename Features::Choice left[parts];
    features.goLeft(node, left);
    for (int i = 0; i < parts; ++i) {
      const Mask here = isHere(i);
      sums[i] = hn::IfThenElse(here, hn::Add(sums[i], pick(left[i], branches[node].leaf)), sums[i]);
      at[i] = hn::IfThenElse(here, pick(left[i], branches[node].next), at[i]);
    }
  }
}

/// A bit for each lane of a group whose sum is below `limit`.
template <int partsEach>
HWY_INLINE uint32_t lanesBelow(const IntVector* sums, int limit) {
  const Ints d;
  const auto isBelow = [&](int part) HWY_ATTR { return hn::Lt(sums[part], hn::Set(d, limit)); };
  if constexpr (partsEach == 1) {
    return bitsOf(d, isBelow(0));
  } else {
#if HWY_TARGET == HWY_SCALAR
    return bitsOf(d, isBelow(0)) | bitsOf(d, isBelow(1)) << 1;
#else
    const hn::RepartitionToNarrow<Ints> shorts;
    const auto halves = [&](int part)
                            HWY_ATTR { return hn::BitCast(shorts, hn::VecFromMask(d, isBelow(part))); };
    return bitsOf(shorts, hn::MaskFromVec(hn::OddEven(halves(1), halves(0))));
#endif
  }
}

template <class Features>
HWY_INLINE void judge(const LaneCascade& cascade, const PlacedStage& stage, LaneGroup* groups,
                      int32_t* keptSums) {
  constexpr int partsEach = Features::partsEach;
  constexpr int parts = Features::groupCount * partsEach;
  const Features features(cascade, groups);
  const Branches* branches = cascade.placed.branches;
  IntVector sums[parts];
  for (IntVector& sum : sums) sum = hn::Zero(Ints());
  if (stage.stumpsOnly) {
    for (int node = stage.firstNode; node < stage.endNode; ++node) {
      typename Features::Choice left[parts];
      features.goLeft(node, left);
      for (int i = 0; i < parts; ++i) sums[i] = hn::Add(sums[i], pick(left[i], branches[node].leaf));
    }
  } else {
    addTrees(features, branches, stage, groups, sums);
  }

  uint32_t doubtful[Features::groupCount];
  for (int i = 0; i < Features::groupCount; ++i) {
    groups[i].alive &= ~lanesBelow<partsEach>(sums + i * partsEach, stage.mark - stage.doubt);
    doubtful[i] = groups[i].alive & lanesBelow<partsEach>(sums + i * partsEach, stage.mark + stage.doubt);
  }
  if (keptSums != nullptr) {
    HWY_ALIGN int32_t stored[parts][intLanes];
    for (int i = 0; i < parts; ++i) hn::Store(sums[i], Ints(), stored[i]);
    for (int i = 0; i < Features::groupCount; ++i) {
      for (uint32_t rest = groups[i].alive; rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        keptSums[groups[i].window + lane] = stored[i * partsEach + lane % partsEach][lane / partsEach];
      }
    }
  }
  for (int i = 0; i < Features::groupCount; ++i) {
    for (uint32_t rest = doubtful[i]; HWY_UNLIKELY(rest != 0); rest &= rest - 1) {
      const int lane = std::countr_zero(rest);
      if (!cascade.placed.passes(features.window(i, lane), stage, stage.mark)) groups[i].alive ^= 1U << lane;
    }
  }
}

/// Returns the groups that are left, which are too few for these features.
template <class Features>
HWY_NOINLINE std::span<LaneGroup> judgeAll(const LaneCascade& cascade, int number,
                                           std::span<LaneGroup> groups, int32_t* sums) {
  const PlacedStage stage = cascade.placed.stages[number];
  for (; groups.size() >= Features::groupCount; groups = groups.subspan(Features::groupCount))
    judge<Features>(cascade, stage, groups.data(), sums);
  return groups;
}

template <class Rules>
HWY_INLINE void judgeHaar(const LaneCascade& cascade, int stage, std::span<LaneGroup> groups, int32_t* sums) {
  groups = judgeAll<Haar<Rules, 4>>(cascade, stage, groups, sums);
  if (!groups.empty()) judgeAll<Haar<Rules, 1>>(cascade, stage, groups, sums);
}

void judgeLanes(const LaneCascade& cascade, int stage, std::span<LaneGroup> groups, int32_t* sums) {
  if (cascade.isNarrow) {
    judgeAll<Lbp<uint16_t>>(cascade, stage, groups, sums);
  } else if (cascade.placed.type == FeatureType::lbp) {
    judgeAll<Lbp<uint32_t>>(cascade, stage, groups, sums);
  } else if (cascade.role == JudgeAs::trainer) {
    judgeHaar<TrainingRules>(cascade, stage, groups, sums);
  } else {
    judgeHaar<DetectionRules>(cascade, stage, groups, sums);
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(countLanes);
HWY_EXPORT(normaliseLanes);
HWY_EXPORT(judgeLanes);

bool fitsNarrowTables(CascadeView cascade) {
  const int nodeCount = cascade.stageCount == 0 ? 0 : cascade.stages[cascade.stageCount - 1].endNode;
  return cascade.type == FeatureType::lbp &&
         std::all_of(cascade.nodes, cascade.nodes + nodeCount,
                     [](const FlatNode& node) { return hasNarrowSum(node.lbp.cell); });
}

int laneCount(bool isNarrow) { return HWY_DYNAMIC_DISPATCH(countLanes)(isNarrow); }

void LaneCascade::normalise(std::span<LaneGroup> groups) const {
  HWY_DYNAMIC_DISPATCH(normaliseLanes)(*this, groups);
}

void LaneCascade::runStage(int stage, std::span<LaneGroup> groups, int32_t* sums) const {
  HWY_DYNAMIC_DISPATCH(judgeLanes)(*this, stage, groups, sums);
}

}  // namespace cascade
#endif
