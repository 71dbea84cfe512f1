#include "trainer/detection/detection_row.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/detection/detection_row.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trainer/model/stage_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Features>
HWY_INLINE void detectWith(const PlacedView& cascade, const DetectionRow& row, std::vector<WindowHit>& hits) {
  const int width = lanes::count();
  const float flatNormaliser = DetectionRules::flatNormaliser(cascade.window);
  bool skipsFirst = false;
  for (int x = 0; x < row.count; x += width) {
    const uint32_t inRow = (1U << std::min(width, row.count - x)) - 1;
    const auto note = [&](uint32_t windows, int depth) {
      if (row.depths == nullptr) return;
      for (; windows != 0; windows &= windows - 1)
        row.depths[x + __builtin_ctz(windows)] = static_cast<Depth>(depth);
    };
    const Features features(cascade, row.table + x);
    uint32_t alive = inRow & features.lookedAt(flatNormaliser);
    note(inRow & ~alive, flatWindow);
    if (alive == 0) {
      if (std::exchange(skipsFirst, false)) note(1, skippedWindow);
      continue;
    }

    lanes::IntVector sums = hn::Zero(lanes::Ints());
    for (int i = 0; i < cascade.stageCount && alive != 0; ++i) {
      sums = lanes::stageSums(features, cascade, cascade.stages[i], alive);
      const uint32_t rejected = alive & ~lanes::passing(features, cascade, cascade.stages[i], alive, sums);
      note(rejected, i);
      alive &= ~rejected;
      if (i > 0) continue;
      const auto skipped = static_cast<uint32_t>(skippedWindows(rejected, skipsFirst));
      skipsFirst = (skipped >> width & 1) != 0;
      note(skipped & inRow, skippedWindow);
      alive &= ~skipped;
    }
    if (alive == 0) continue;

    note(alive, cascade.stageCount);
    HWY_ALIGN int32_t lastSums[maxLanes];
    hn::Store(sums, lanes::Ints(), lastSums);
    for (; alive != 0; alive &= alive - 1) {
      const int lane = __builtin_ctz(alive);
      hits.push_back(
          {row.level, row.row, x + lane, cascade.stages[cascade.stageCount - 1].margin(lastSums[lane])});
    }
  }
}

void detectLanes(const PlacedView& cascade, const DetectionRow& row, std::vector<WindowHit>& hits) {
  if (cascade.type == FeatureType::lbp) return detectWith<lanes::Lbp>(cascade, row, hits);
  detectWith<lanes::Haar<DetectionRules>>(cascade, row, hits);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(detectLanes);

void detectRow(const PlacedView& cascade, const DetectionRow& row, std::vector<WindowHit>& hits) {
  HWY_DYNAMIC_DISPATCH(detectLanes)(cascade, row, hits);
}

}  // namespace cascade
#endif
