#include "features/hog/hog_rows.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/hog/hog_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <int channels, bool isShortRow>
HWY_NOINLINE void voteColumns(HogRules rules, ValueRows rows, ScalarPart scalar, float* __restrict first,
                              float* __restrict second, int* __restrict bins) {
  const ptrdiff_t pitch = rows.width + 2;
  for (int x = 0; x < rows.width; ++x) {
    Gradient gradient;
#pragma GCC unroll 3
    for (int channel = 0; channel < channels; ++channel) {
      const ptrdiff_t at = channel * pitch + x + 1;
      const Gradient own{rows.middle[at + 1] - rows.middle[at - 1], rows.below[at] - rows.above[at]};
      gradient = channel == 0 ? own : stronger(gradient, own, x >= scalar.firstColumn);
    }
    const Vote vote = rules.voteOf(gradient, isShortRow);
    first[x] = vote.first;
    second[x] = vote.second;
    bins[x] = vote.bin;
  }
}

void voteAnyColumns(const HogRules& rules, const ValueRows& rows, ScalarPart scalar, VoteArrays& votes) {
  const auto ofGrey = scalar.isShortRow ? voteColumns<1, true> : voteColumns<1, false>;
  const auto ofColour = scalar.isShortRow ? voteColumns<3, true> : voteColumns<3, false>;
  (rows.channels == 1 ? ofGrey : ofColour)(rules, rows, scalar, votes.first.data(), votes.second.data(),
                                           votes.bin.data());
}

/// Four sums at a time, so that no addition waits for the one before.
void sumRunVectors(std::span<const WeightedRun> runs, size_t length, float* sums) {
  const hn::CappedTag<float, maxLanes> floats;
  const size_t lanes = hn::Lanes(floats);
  for (size_t first = 0; first < length; first += 4 * lanes) {
    auto a = hn::Zero(floats);
    auto b = a;
    auto c = a;
    auto d = a;
    for (const WeightedRun& run : runs) {
      const auto weighted = [&](size_t vector) HWY_ATTR {
        return hn::Mul(hn::LoadU(floats, run.values + first + vector * lanes), hn::Set(floats, run.weight));
      };
      a = hn::Add(a, weighted(0));
      b = hn::Add(b, weighted(1));
      c = hn::Add(c, weighted(2));
      d = hn::Add(d, weighted(3));
    }
    hn::StoreU(a, floats, sums + first);
    hn::StoreU(b, floats, sums + first + lanes);
    hn::StoreU(c, floats, sums + first + 2 * lanes);
    hn::StoreU(d, floats, sums + first + 3 * lanes);
  }
}

/// `WindowScorer::scoreOf`, with its four partial sums in one vector. Compilers do worse on their own.
double scoreOneWindow(WindowScorer scorer, const HogField& field, int window, const float* blocks) {
  const hn::CappedTag<float, 4> floats;
  const size_t values = scorer.rules.blockValues;
  if (hn::Lanes(floats) != 4 || values % 4 != 0) return scorer.scoreOf(field, window, blocks, values, 1);
  double score = scorer.bias;
  const float* weights = scorer.weights;
  const float* column = blocks + field.blockOf(window, 0, 0) * values;
  const size_t down = field.blockStep.height * values * field.blocks.width;
  for (int x = 0; x < scorer.blocksInWindow.width; ++x, column += field.blockStep.width * values) {
    for (int y = 0; y < scorer.blocksInWindow.height; ++y, weights += values) {
      auto sum = hn::Zero(floats);
      for (size_t i = 0; i < values; i += 4)
        sum = hn::Add(sum, hn::Mul(hn::LoadU(floats, column + y * down + i), hn::LoadU(floats, weights + i)));
      float sums[4] = {};
      hn::StoreU(sum, floats, sums);
      score += double{sums[0] + sums[1]} + double{sums[2] + sums[3]};
    }
  }
  return score;
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(voteAnyColumns);
HWY_EXPORT(sumRunVectors);
HWY_EXPORT(scoreOneWindow);

void voteRow(const HogRules& rules, const ValueRows& rows, ScalarPart scalar, VoteArrays& votes) {
  HWY_DYNAMIC_DISPATCH(voteAnyColumns)(rules, rows, scalar, votes);
}

void sumRuns(std::span<const WeightedRun> runs, size_t length, float* sums) {
  HWY_DYNAMIC_DISPATCH(sumRunVectors)(runs, length, sums);
}

double scoreWindow(const WindowScorer& scorer, const HogField& field, int window, const float* blocks) {
  return HWY_DYNAMIC_DISPATCH(scoreOneWindow)(scorer, field, window, blocks);
}

}  // namespace cascade
#endif
