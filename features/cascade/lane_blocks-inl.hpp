// Highway includes this once for every instruction set.

#if defined(CASCADE_LANE_BLOCKS) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_LANE_BLOCKS
#undef CASCADE_LANE_BLOCKS
#else
#define CASCADE_LANE_BLOCKS
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Shuffles are cheap only within the blocks of a vector, which have this size.
inline constexpr int blockBytes = 16;

/// Fills block b of a vector from `first + offsets[b * stride]`. Much faster than a gather of each lane.
template <int stride = 1, class Tag>
HWY_INLINE hn::Vec<Tag> loadBlocks(Tag d, const hn::TFromD<Tag>* first, const int32_t* offsets) {
  constexpr int blocks = hn::MaxLanes(Tag()) * sizeof(hn::TFromD<Tag>) / blockBytes;
  if constexpr (blocks <= 1) {
    return hn::LoadU(d, first + *offsets);
  } else {
    const hn::Half<Tag> half;
    return Combine(d, loadBlocks<stride>(half, first, offsets + blocks / 2 * stride),
                   loadBlocks<stride>(half, first, offsets));
  }
}

}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
