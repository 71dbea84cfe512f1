// Evaluates a cascade's stages with SIMD on the CPU, on one window in each vector lane. The windows must
// start at consecutive entries of the integral image. Highway includes this once for every instruction set.

#if defined(CASCADE_STAGE_LANES) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_STAGE_LANES
#undef CASCADE_STAGE_LANES
#else
#define CASCADE_STAGE_LANES
#endif

#include <hwy/highway.h>

#include <type_traits>

#include "features/base/processor.hpp"
#include "trainer/model/placed_cascade.hpp"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE::lanes {

namespace hn = hwy::HWY_NAMESPACE;
using Ints = hn::CappedTag<int32_t, maxLanes>;
using Floats = hn::Rebind<float, Ints>;
using IntVector = hn::Vec<Ints>;
using FloatVector = hn::Vec<Floats>;
using Mask = hn::Mask<Ints>;

HWY_INLINE int count() { return static_cast<int>(hn::Lanes(Ints())); }

/// One bit for each lane.
HWY_INLINE uint32_t bitsOf(Mask mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(Ints(), mask, bytes);
  return bytes[0] | bytes[1] << 8;
}

HWY_INLINE Mask maskOf(uint32_t bits) {
  const uint8_t bytes[8] = {static_cast<uint8_t>(bits), static_cast<uint8_t>(bits >> 8)};
  return hn::LoadMaskBits(Ints(), bytes);
}

HWY_INLINE Mask atLeast(IntVector values, int least) { return hn::Gt(values, hn::Set(Ints(), least - 1)); }

HWY_INLINE IntVector entries(const uint32_t* table, int offset) {
  return hn::LoadU(Ints(), reinterpret_cast<const int32_t*>(table + offset));
}

HWY_INLINE IntVector boxSums(const uint32_t* table, const BoxCorners& box) {
  return hn::Sub(hn::Sub(entries(table, box.origin), entries(table, box.alongWidth)),
                 hn::Sub(entries(table, box.alongHeight), entries(table, box.opposite)));
}

template <class Rules>
class Haar {
 public:
  HWY_INLINE Haar(const PlacedView& cascade, const uint32_t* table) : tests_(cascade.haar), table_(table) {
    const Rect box = contrastBox(cascade.window);
    const BoxCorners corners = cascade.contrastCorners;
    const uint32_t* squares = table + cascade.squares;
    const int lanes = count();
#pragma GCC unroll 1
    for (int i = 0; i < lanes; ++i)
      normalisers_[i] =
          Rules::normaliser(contrast(box, boxSum(table + i, corners), boxSum(squares + i, corners)));
  }

  /// A bit for each lane whose window has enough contrast to be evaluated. The trainer evaluates all.
  HWY_INLINE uint32_t lookedAt(float flatNormaliser) const {
    if (std::is_same_v<Rules, TrainingRules>) return ~0U;
    return bitsOf(hn::RebindMask(Ints(), hn::Lt(normalisers(), hn::Set(Floats(), flatNormaliser))));
  }

  HWY_INLINE HaarWindow<Rules> lane(int i) const { return {tests_, table_ + i, normalisers_[i]}; }

  HWY_INLINE Mask goLeft(int node) const {
    const HaarTest& test = tests_[node];
    FloatVector sums = hn::Add(box(test, 0), box(test, 1));
    if (test.weights[2] != 0) sums = hn::Add(sums, box(test, 2));
    const FloatVector threshold = hn::Set(Floats(), test.threshold);
    if constexpr (std::is_same_v<Rules, TrainingRules>) {
      return hn::RebindMask(Ints(), hn::Le(hn::Div(sums, normalisers()), threshold));
    } else {
      return hn::RebindMask(Ints(), hn::Lt(hn::Mul(sums, normalisers()), threshold));
    }
  }

 private:
  HWY_INLINE FloatVector normalisers() const { return hn::Load(Floats(), normalisers_); }

  HWY_INLINE FloatVector box(const HaarTest& test, int i) const {
    return hn::Mul(hn::Set(Floats(), test.weights[i]),
                   hn::ConvertTo(Floats(), boxSums(table_, test.boxes[i])));
  }

  HWY_ALIGN float normalisers_[maxLanes];
  const HaarTest* tests_;
  const uint32_t* table_;
};

class Lbp {
 public:
  HWY_INLINE Lbp(const PlacedView& cascade, const uint32_t* table) : tests_(cascade.lbp), table_(table) {}

  HWY_INLINE static uint32_t lookedAt(float /*flatNormaliser*/) { return ~0U; }
  HWY_INLINE LbpWindow<> lane(int i) const { return {tests_, table_ + i}; }

  HWY_INLINE Mask goLeft(int node) const {
    const Ints d;
    const LbpTest& test = tests_[node];
    const IntVector centre = boxSums(table_, test.cell(1, 1));
    const auto darker = [&](int column, int row)
                            HWY_ATTR { return hn::Lt(boxSums(table_, test.cell(column, row)), centre); };
    // The code is never formed: its three high bits choose a word, and the five low ones shift that word.
    const auto topRight = darker(2, 0);
    const auto top = darker(1, 0);
    const auto pair = [&](int first) HWY_ATTR {
      return hn::IfThenElse(topRight, hn::Set(d, static_cast<int32_t>(test.leftCodes.words[first])),
                            hn::Set(d, static_cast<int32_t>(test.leftCodes.words[first + 1])));
    };
    IntVector word = hn::IfThenElse(darker(0, 0), hn::IfThenElse(top, pair(0), pair(2)),
                                    hn::IfThenElse(top, pair(4), pair(6)));
    word = hn::IfThenElse(darker(2, 1), hn::ShiftLeft<16>(word), word);
    word = hn::IfThenElse(darker(2, 2), hn::ShiftLeft<8>(word), word);
    word = hn::IfThenElse(darker(1, 2), hn::ShiftLeft<4>(word), word);
    word = hn::IfThenElse(darker(0, 2), hn::ShiftLeft<2>(word), word);
    word = hn::IfThenElse(darker(0, 1), hn::ShiftLeft<1>(word), word);
    return hn::Lt(word, hn::Zero(d));
  }

 private:
  const LbpTest* tests_;
  const uint32_t* table_;
};

HWY_INLINE IntVector pick(Mask left, const int* sides) {
  return hn::IfThenElse(left, hn::Set(Ints(), sides[0]), hn::Set(Ints(), sides[1]));
}

/// The stage's fixed-point sums, in the lanes that are `alive`.
template <class Features>
HWY_INLINE IntVector stageSums(const Features& features, const PlacedView& cascade, const PlacedStage& stage,
                               uint32_t alive) {
  const Ints d;
  const Branches* branches = cascade.branches;
  IntVector sums = hn::Zero(d);
  if (stage.stumpsOnly) {
    for (int i = stage.firstNode; i < stage.endNode; ++i)
      sums = hn::Add(sums, pick(features.goLeft(i), branches[i].leaf));
    return sums;
  }
  // In small trees a node that no lane needs costs less than the mispredicted branch that would avoid it.
  const bool largeTrees = stage.endNode - stage.firstNode > 3 * (stage.endTree - stage.firstTree);
  IntVector at = hn::IfThenElse(maskOf(alive), hn::Set(d, stage.firstNode), hn::Set(d, -1));
  for (int i = stage.firstNode; i < stage.endNode; ++i) {
    const Mask here = hn::Eq(at, hn::Set(d, i));
    if (largeTrees && hn::AllFalse(d, here)) continue;
    const Mask left = features.goLeft(i);
    sums = hn::Add(sums, hn::IfThenElseZero(here, pick(left, branches[i].leaf)));
    at = hn::IfThenElse(here, pick(left, branches[i].next), at);
  }
  return sums;
}

/// The bits of the `alive` lanes that pass the stage with these sums.
template <class Features>
HWY_INLINE uint32_t passing(const Features& features, const PlacedView& cascade, const PlacedStage& stage,
                            uint32_t alive, IntVector sums) {
  uint32_t passed = alive & bitsOf(atLeast(sums, stage.mark + stage.doubt));
  uint32_t doubtful = alive & ~passed & bitsOf(atLeast(sums, stage.mark - stage.doubt));
  for (; HWY_UNLIKELY(doubtful != 0); doubtful &= doubtful - 1) {
    const int lane = __builtin_ctz(doubtful);
    if (cascade.passes(features.lane(lane), stage, stage.mark)) passed |= 1U << lane;
  }
  return passed;
}

/// The bits of the `alive` lanes that pass all stages from `firstStage` on.
template <class Features>
HWY_INLINE uint32_t passingFrom(int firstStage, const Features& features, const PlacedView& cascade,
                                uint32_t alive) {
  for (int i = firstStage; i < cascade.stageCount && alive != 0; ++i) {
    const PlacedStage& stage = cascade.stages[i];
    alive = passing(features, cascade, stage, alive, stageSums(features, cascade, stage, alive));
  }
  return alive;
}

}  // namespace cascade::HWY_NAMESPACE::lanes
HWY_AFTER_NAMESPACE();

#endif
