#include "features/hog/vote_row.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "features/hog/vote_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

template <int channels>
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
    const Vote vote = rules.voteOf(gradient, scalar.isShortRow);
    first[x] = vote.first;
    second[x] = vote.second;
    bins[x] = vote.bin;
  }
}

void voteAnyColumns(const HogRules& rules, const ValueRows& rows, ScalarPart scalar, VoteArrays& votes,
                    size_t first) {
  const auto vote = rows.channels == 1 ? voteColumns<1> : voteColumns<3>;
  vote(rules, rows, scalar, &votes.first[first], &votes.second[first], &votes.bin[first]);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(voteAnyColumns);

void voteRow(const HogRules& rules, const ValueRows& rows, ScalarPart scalar, VoteArrays& votes,
             size_t first) {
  HWY_DYNAMIC_DISPATCH(voteAnyColumns)(rules, rows, scalar, votes, first);
}

}  // namespace cascade
#endif
