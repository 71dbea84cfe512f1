#include "trainer/model/window_judge.hpp"

#include <tbb/parallel_for.h>

#include "features/cascade/window_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/model/window_judge.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "trainer/model/stage_lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

template <class Features>
HWY_INLINE uint32_t passingWith(const PlacedView& cascade, const uint32_t* table, int firstStage) {
  const float flatNormaliser = DetectionRules::flatNormaliser(cascade.window);
  uint32_t passed = 0;
  for (int x = 0; x < maxLanes; x += lanes::count()) {
    const Features features(cascade, table + x);
    const uint32_t alive = ((1U << lanes::count()) - 1) & features.lookedAt(flatNormaliser);
    passed |= lanes::passingFrom(firstStage, features, cascade, alive) << x;
  }
  return passed;
}

uint32_t passingWindows(const PlacedView& cascade, JudgeAs role, const uint32_t* table, int firstStage) {
  if (cascade.type == FeatureType::lbp) return passingWith<lanes::Lbp>(cascade, table, firstStage);
  if (role == JudgeAs::trainer) return passingWith<lanes::Haar<TrainingRules>>(cascade, table, firstStage);
  return passingWith<lanes::Haar<DetectionRules>>(cascade, table, firstStage);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(passingWindows);

WindowJudge::WindowJudge(const FlatCascade& cascade, JudgeAs role)
    : role_(role), planes_(cascade.view().planes) {
  placed_.place(cascade.view(), WindowTables(cascade.view().window, planes_).layout());
}

std::vector<uint8_t> WindowJudge::verdictsOn(std::span<const uint8_t> pixels, int firstStage) const {
  const PlacedView cascade = placed_.view();
  std::vector<uint8_t> verdicts(pixels.size() / cascade.window.area());
  constexpr size_t grain = 4;
  const tbb::blocked_range<size_t> groups(0, divideUp<size_t>(verdicts.size(), maxLanes), grain);
  tbb::parallel_for(groups, [&](const auto& range) {
    WindowTables tables(cascade.window, planes_);
    for (size_t first = range.begin() * maxLanes; first < range.end() * maxLanes; first += maxLanes) {
      tables.load(pixels, first);
      const uint32_t passed =
          HWY_DYNAMIC_DISPATCH(passingWindows)(cascade, role_, tables.entries().data(), firstStage);
      for (size_t i = 0; i < std::min<size_t>(maxLanes, verdicts.size() - first); ++i)
        verdicts[first + i] = passed >> i & 1;
    }
  });
  return verdicts;
}

std::vector<uint8_t> WindowJudge::verdicts(const WindowSet& windows, int firstStage) const {
  return verdictsOn(windows.pixels(), firstStage);
}

WindowSet WindowJudge::accepted(const WindowSet& windows) const {
  WindowSet kept(windows.window());
  appendAccepted(windows, 0, windows.size(), kept);
  return kept;
}

void WindowJudge::appendAccepted(const WindowSet& windows, size_t first, size_t count,
                                 WindowSet& kept) const {
  for (const uint8_t passes : verdictsOn({windows[first], windows[first + count]}, 0)) {
    if (passes != 0) kept.append(windows[first]);
    ++first;
  }
}

}  // namespace cascade
#endif
